import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import arrays

from stylestream.store.origin import Origin
from stylestream.vision.heads import descriptors_from

CODEBOOK = Origin.from_folder(None).codebook


@given(arrays(np.int8, (3, 256)))
def test_the_nearest_codeword_is_that_of_integer_arithmetic(descriptors):
    centroids = descriptors_from([one.centroid for one in CODEBOOK.codewords]).astype(int)
    distances = np.square(descriptors[:, None].astype(int) - centroids).sum(axis=2)
    assert [one.id for one in CODEBOOK.nearest(descriptors)] == distances.argmin(axis=1).tolist()


def test_the_starter_has_families_and_distinct_readable_names():
    names = [one.name for one in CODEBOOK.codewords]
    assert len(set(names)) == len(names)
    assert not any("sexy" in name for name in names)
    assert 12 <= len({one.family for one in CODEBOOK.codewords}) <= 48
