"""Files, SQL databases and Open-Meteo -> readings, inputs and documents, in UTC."""

from forecasting.sources.database import Database, DatabaseRows, read_database
from forecasting.sources.documents import DocumentFile, documents_from_frame, read_documents
from forecasting.sources.inputs import InputFile, inputs_from_frame, read_inputs
from forecasting.sources.load import LoadFile, load_from_frame, read_load
from forecasting.sources.open_meteo import OpenMeteo, fetch_weather
from forecasting.sources.reading import Reading
from forecasting.sources.remote import SourceUnavailableError

__all__ = [
    "Database",
    "DatabaseRows",
    "DocumentFile",
    "InputFile",
    "LoadFile",
    "OpenMeteo",
    "Reading",
    "SourceUnavailableError",
    "documents_from_frame",
    "fetch_weather",
    "inputs_from_frame",
    "load_from_frame",
    "read_database",
    "read_documents",
    "read_inputs",
    "read_load",
]
