"""Files, SQL databases and Open-Meteo -> readings, inputs and documents, in UTC."""

from forecasting.sources.documents import DocumentFile, documents_from_frame, read_documents
from forecasting.sources.inputs import InputFile, inputs_from_frame, read_inputs
from forecasting.sources.load import LoadFile, load_from_frame, read_load
from forecasting.sources.reading import Reading

__all__ = [
    "DocumentFile",
    "InputFile",
    "LoadFile",
    "Reading",
    "documents_from_frame",
    "inputs_from_frame",
    "load_from_frame",
    "read_documents",
    "read_inputs",
    "read_load",
]
