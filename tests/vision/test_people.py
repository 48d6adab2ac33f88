import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stylestream.vision.people import People, iou, outfit_sized, with_margin

BOXES = arrays(float, (8, 2, 2), elements=st.floats(-0.1, 1.1)).map(
    lambda corners: np.sort(corners, axis=1).reshape(-1, 4)
)


@given(arrays(float, 8, elements=st.floats(0, 1)), BOXES)
def test_people_are_ranked_apart_and_inside_the_picture(scores, boxes):
    people = People.from_queries(scores, boxes, (640, 480)).certain()
    assert people.scores.tolist() == sorted(people.scores, reverse=True)
    assert people.scores[:1].tolist() == [best for best in [scores.max()] if best >= 0.8]
    assert (np.triu(iou(people.xyxy, people.xyxy), 1) < 0.6).all()
    for x0, y0, x1, y1 in (with_margin(box, (640, 480)) for box in people.xyxy):
        assert 0 <= x0 < x1 <= 640
        assert 0 <= y0 < y1 <= 480


def test_outfit_sized_is_a_quarter_high_and_upright():
    boxes = np.array([[0, 0, 80, 100], [0, 0, 81, 100], [0, 0, 10, 99]], float)
    assert outfit_sized(boxes, 400).tolist() == [True, False, False]
