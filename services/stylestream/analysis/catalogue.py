"""Every analysis, for Python, the command line and the dashboard. A new one is added here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from stylestream.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

    from stylestream.analysis.store import Store

_DATES = "since until window period"
_STREET = f"city {_DATES} codebook"
_RUNWAY = f"brand {_DATES} sportive threshold"
_EITHER = f"{_RUNWAY} city by"


class Analysis(NamedTuple):
    """Its function, and the one that charts it, have its name."""

    name: str
    module: str
    options: str
    summary: str

    def __call__(self, store: "Store", **options: Any) -> "DataFrame":
        from stylestream.analysis.question import Question
        from stylestream.threads import one_thread

        given = {name: one for name, one in options.items() if one is not None and one != []}
        if unknown := given.keys() - self.options.split():
            takes = ", ".join(self.options.split()) or "none"
            raise UserError(f"{self.name} has no option {min(unknown)}. Its options: {takes}")
        if (
            "sportive" in self.options.split()
            and "threshold" in given
            and not given.get("sportive")
        ):
            raise UserError("the threshold says which outfits are sportive: add sportive")
        function = getattr(import_module(f"{__package__}.{self.module}"), self.name)
        with one_thread():
            frame: DataFrame = function(store, Question.of_options(**given))
        frame.attrs["analysis"] = self.name
        return frame


ANALYSES = {
    one.name: one
    for one in (
        Analysis(
            "changes", "shifts", f"{_STREET} top", "Appearing, steady and disappearing styles."
        ),
        Analysis("movers", "shifts", f"{_STREET} top level", "The surest rises and falls."),
        Analysis("perception", "telling", _STREET, "How well cities can be told by their styles."),
        Analysis("tsne", "telling", _STREET, "A map of samples from each city."),
        Analysis("similarity", "cities", f"{_STREET} threshold", "Which cities dress alike."),
        Analysis("distinctive", "cities", f"{_STREET} top level", "What sets a city apart."),
        Analysis("common", "cities", f"{_STREET} top level", "The styles that are worn most."),
        Analysis("mix", "histories", f"city {_DATES}", "The five styles in each city over time."),
        Analysis(
            "history", "histories", f"{_STREET} style photo crop", "A style's share over time."
        ),
        Analysis(
            "forecast",
            "outlook",
            f"{_STREET} style level top horizon backtest",
            "Shares up to a year ahead.",
        ),
        Analysis("leads", "leaders", f"{_STREET} style level", "Which city is ahead on a style."),
        Analysis(
            "search", "lookalikes", f"city brand {_DATES} photo outfit crop top", "Similar outfits."
        ),
        Analysis("style", "news", f"{_STREET} style", "Where one style is worn."),
        Analysis(
            "alerts", "news", f"{_STREET} style top", "The latest alerts, with their outfits."
        ),
        Analysis("places", "news", "", "The cities, and what they hold."),
        Analysis("status", "pipeline", "", "The store's size, and the workers' lag."),
        Analysis("throughput", "pipeline", "", "Photos a minute."),
        Analysis("rejects", "pipeline", "", "Rejects by reason."),
        Analysis("sportive", "runway", f"brand {_DATES} threshold", "Each brand's sportive share."),
        Analysis("dependency", "runway", _EITHER, "The second style, given the first."),
        Analysis("seasons", "runway", _RUNWAY, "The style mix of each season."),
        Analysis(
            "clusters", "runway", f"{_RUNWAY} of", "Brands, styles or seasons that move alike."
        ),
        Analysis("positioning", "brand_map", _EITHER, "Brands or cities on a map of their styles."),
        Analysis("scale", "hybrids", f"{_RUNWAY} top", "Runway outfits on the three style axes."),
        Analysis("types", "hybrids", _EITHER, "The shares of the four dominant types."),
        Analysis("nearest", "hybrids", f"{_RUNWAY} mix top", "Runway outfits nearest to a mix."),
        Analysis(
            "experts", "agreement", f"{_RUNWAY} ratings", "The model against people's ratings."
        ),
    )
}
