"""Draws docs/rates.png: the false-accept rate that is measured, against the one asked for."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from harness import ROOT
from rates import sets
from rates.pairs import SAME, fairface_groups, verdicts

RATES = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]


def measure() -> None:
    figure = Figure(figsize=(10, 3.7), layout="constrained")
    plots = figure.subplots(1, len(sets.models()), sharey=True)
    groups = fairface_groups()
    races = sorted({title.split(",")[0] for title in groups})
    for plot, (name, model) in zip(plots, sets.models().items(), strict=True):
        plot.fill_between(RATES, RATES, 1, color="0.92", label="More than was asked")
        for title, paths in groups.items():
            templates = sets.found(sets.templates_of(model, paths))
            shares = [np.mean(verdicts(model, templates, rate) == SAME) or np.nan for rate in RATES]
            race, _, sex = title.partition(", ")
            style = "--" if sex == "male" else "-"
            label = None if sex == "male" else race.replace("_", " or ")
            plot.loglog(RATES, shares, style, color=f"C{races.index(race)}", lw=1.2, label=label)
        plot.set(title=name, xlabel="Requested rate", xlim=(RATES[0], RATES[-1]), ylim=(1e-5, 0.2))
        for axis in plot.xaxis, plot.yaxis:
            axis.set_major_formatter(FuncFormatter(lambda rate, _: f"{100 * rate:g}%"))
    plots[0].set_ylabel("Strangers accepted within a group")
    plots[-1].legend(title="Women solid, men dashed", loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(ROOT / "docs" / "rates.png", dpi=100)
