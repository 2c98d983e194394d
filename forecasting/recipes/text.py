"""The multimodal model of series and text. docs/text.md lists its departures from the paper."""

from forecasting.recipes.recipe import Recipe

# Without a selector the table has no text columns, so documents reach the forecast through the network alone.
TEXT_CNN_BIGRU = Recipe(
    "text-cnn-bigru",
    ("text-cnn-bigru",),
    "Word2Vec; Inception CNNs over the series and the text, joined in a BiGRU",
    selector="none",
)
