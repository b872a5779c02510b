"""Users' names and values as labels, which Matplotlib must not take for markup."""

from collections.abc import Iterable, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

_MAX_LABEL = 24


def literal(text: object) -> str:
    """Matplotlib would read text between dollar signs as a formula."""
    return str(text).replace("$", r"\$")


def choice_label(choice: object) -> str:
    text = f"{choice:.4g}" if isinstance(choice, float) else " ".join(str(choice).split())
    return literal(text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…")


def add_legend(ax: Axes, handles: Sequence[Artist], labels: Iterable[object]) -> None:
    """The texts are set afterwards, as Matplotlib 3.9 drops a label that starts with `_`."""
    legend = ax.legend(handles, ["?"] * len(handles))
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(literal(label))
