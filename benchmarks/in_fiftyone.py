"""FiftyOne, applying the same two models as its docs show. Loading them is not timed.

PYTHON_WITH_FIFTYONE benchmarks/in_fiftyone.py MANIFEST
"""

import csv
import os
import sys
import time
from importlib import import_module
from pathlib import Path

import transformers

_PHOTOS = 40


def main(manifest: Path) -> None:
    os.environ["FIFTYONE_DO_NOT_TRACK"] = "true"
    fiftyone = import_module("fiftyone")
    detector = transformers.AutoModelForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    trunk = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
    rows = list(csv.DictReader(manifest.read_text().splitlines()))[:_PHOTOS]
    dataset = fiftyone.Dataset.from_images([str(manifest.parent / row["path"]) for row in rows])
    field = fiftyone.ViewField
    width = field("bounding_box")[2] * field("$metadata.width")
    height = field("bounding_box")[3] * field("$metadata.height")
    sized = (field("bounding_box")[3] >= 0.25) & (height >= width * 1.25)
    started = time.perf_counter()
    dataset.compute_metadata(num_workers=1)
    dataset.apply_model(detector, label_field="found", confidence_thresh=0.8)
    outfits = dataset.filter_labels("found", (field("label") == "person") & sized)
    embedded = outfits.compute_patch_embeddings(trunk, "found", skip_failures=False)
    rate = len(rows) / (time.perf_counter() - started)
    print(f"people={sum(map(len, embedded.values()))} photos_per_s={rate:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
