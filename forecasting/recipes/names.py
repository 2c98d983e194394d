"""The models and networks that a recipe can name. Each is imported on first use, so that `fast` never loads torch."""

import re

MEMBERS = {
    "linear": "forecasting.models.linear:Linear",
    "trees": "forecasting.models.trees:Trees",
    "network": "forecasting.models.component_network:ComponentNetwork",
    "chronos": "forecasting.models.pretrained:Chronos",
    "arima": "forecasting.models.arima:Arima",
    "kernel-ridge": "forecasting.models.kernel_ridge:KernelRidge",
}

NETWORKS = {
    "gru": "forecasting.models.networks.recurrent:Gru",
    "bigru": "forecasting.models.networks.recurrent:BiGru",
    "lstm": "forecasting.models.networks.recurrent:Lstm",
    "narx": "forecasting.models.networks.recursive:Narx",
    "recursive-lstm": "forecasting.models.networks.recursive:RecursiveLstm",
    "informer": "forecasting.models.networks.informer:Informer",
    "informer-bigru": "forecasting.models.networks.informer:InformerBiGru",
    "transformer": "forecasting.models.networks.transformer:Transformer",
    "transformer-beside-lstm": "forecasting.models.networks.transformer:TransformerBesideLstm",
    "transformer-then-lstm": "forecasting.models.networks.transformer:TransformerThenLstm",
    "lstm-then-transformer": "forecasting.models.networks.transformer:LstmThenTransformer",
    "cnn-bilstm-attention": "forecasting.models.networks.cnn_attention:CnnBiLstmAttention",
    "cnn-bigru-attention": "forecasting.models.networks.cnn_attention:CnnBiGruAttention",
    "tcn-gru": "forecasting.models.networks.tcn:TcnGru",
    "tcn-igru": "forecasting.models.networks.shared_gru:TcnSharedGru",
    "text-cnn-bigru": "forecasting.models.networks.text_cnn_bigru:TextCnnBiGru",
}


def is_own(name: str) -> bool:
    """Whether a name has the form "module:Class"."""
    return bool(re.fullmatch(r"(?!\d)\w+(\.(?!\d)\w+)*:(?!\d)\w+", name))
