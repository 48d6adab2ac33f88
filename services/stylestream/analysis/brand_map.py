"""The positioning map of brands, or of cities."""

import numpy as np
from pandas import DataFrame
from scipy.spatial.distance import cdist

from stylestream.analysis.answers import THIN_OUTFITS, TooLittleError, answer
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.analysis.wardrobes import Wardrobes
from stylestream.trends.positioning import clusters, scaled_map
from stylestream.vision.heads import STYLES

# The paper's frame: x runs from masculine to feminine, and y from aesthetic to comfort.
_CORNERS = {
    "street": (-1, 1),
    "retro": (1, 1),
    "sexy": (1, -1),
    "modern": (-1, -1),
    "sporty": (0, 0),
}
_MOST = 60


def positioning(store: Store, asked: Question) -> DataFrame:
    wardrobes = Wardrobes(store, asked, any_labels=True)
    means, variances = wardrobes.means("who")
    if len(means) < 3:
        raise TooLittleError(
            f"a map takes three of them, and the {wardrobes.what} have {len(means)}"
        )
    shown = means.nlargest(_MOST, "outfits").sort_index()
    frame, fit = positions(shown, variances.loc[shown.index])
    frame["outfits"], frame["thin"] = shown["outfits"], shown["outfits"] < THIN_OUTFITS
    alike = "They differ by no more than chance, so they are one cluster." * (
        frame["cluster"].nunique() == 1
    )
    left_out = f"{len(means) - _MOST} smaller ones are left out." * (len(means) > _MOST)
    note = f"Stress {fit['stress']:.3f}, and Tucker's congruence {fit['congruence']:.3f}."
    frame = frame.rename_axis(wardrobes.by).reset_index()
    title = f"Positioning by the {wardrobes.what}"
    return answer(frame, title, note, alike, left_out, labels=wardrobes.labels, **fit)


def positions(means: DataFrame, variances: DataFrame) -> tuple[DataFrame, dict[str, float]]:
    styles = means[variances.columns]
    mixes = styles.to_numpy()
    corners = np.array([_CORNERS[one] for one in STYLES])
    found = scaled_map(cdist(mixes, mixes), mixes @ corners if tuple(styles) == STYLES else None)
    frame = DataFrame(found.points, means.index, ["x", "y"])
    frame["cluster"] = clusters(mixes, variances.to_numpy())
    return frame.join(styles), {"stress": found.stress, "congruence": found.congruence}
