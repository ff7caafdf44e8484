"""The scikit-learn transformers beside scikit-learn's own, before a nearest-neighbour classifier.

Each cell is the accuracy over five stratified folds, shuffled twice, and the seconds of one fit.
"""

import sys
import warnings

import numpy as np
from PIL import Image
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from facemetric.sklearn import ISAMetric, LinearMetric, RBMMetric
from harness import FACES, print_table

Data = tuple[np.ndarray, np.ndarray]

METHODS = {
    "Scaling alone": [StandardScaler()],
    "scikit-learn's LDA": [LinearDiscriminantAnalysis()],
    "scikit-learn's NCA, scaled": [StandardScaler(), NeighborhoodComponentsAnalysis()],
    "`LinearMetric`": [LinearMetric()],
    "`ISAMetric`": [ISAMetric()],
    "`RBMMetric`": [RBMMetric()],
}


def orl() -> Data:
    paths = sorted((FACES / "orl").glob("*/*"))
    pixels = [np.ravel(Image.open(path).convert("L").reduce(4)) for path in paths]
    return np.array(pixels, float), np.array([path.parent.name for path in paths])


def cell(steps: list[object], data: Data, seed: int) -> str:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=seed)
    result = cross_validate(make_pipeline(*steps, KNeighborsClassifier(1)), *data, cv=folds)
    return f"{result['test_score'].mean():.1%}, {result['fit_time'].mean():.2f} s"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    seed = int(sys.argv[1]) if sys.argv[1:] else 0
    sets = {
        "Digits": datasets.load_digits(return_X_y=True),
        "Wine": datasets.load_wine(return_X_y=True),
        "ORL, 23 x 28": orl(),
    }
    print_table(
        ["Before the classifier", *sets],
        (
            [name, *(cell(steps, data, seed) for data in sets.values())]
            for name, steps in METHODS.items()
        ),
    )
