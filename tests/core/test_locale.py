"""A host program in a locale with a decimal comma."""

import os
import sys

HOST = """
import hashlib, locale, sys, facemetric
locale.setlocale(locale.LC_ALL, sys.argv[1])
print(locale.localeconv()["decimal_point"])
trainer = facemetric.Trainer(reduce_whiten="0.5", rbm_hidden=8)
for row in range(60):
    trainer.add_vector([(row // 3 * k % 7) + row % 3 / 4 for k in range(1, 6)], str(row // 3))
model = trainer.train()
print(hashlib.sha256(model.to_bytes()).hexdigest(), model.info["finest_rate"])
try:
    model.threshold(1.5e-7)
except facemetric.CalibrationError as error:
    print(error)
print(locale.localeconv()["decimal_point"])
"""


def test_numbers_and_files_are_the_same_bytes(run, tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    environment = os.environ | {"LOCPATH": str(tmp_path)}
    plain, german = (
        run(sys.executable, "-c", HOST, name, env=environment).splitlines()
        for name in ("C", "de_DE.UTF-8")
    )
    assert german[0] == german[-1] == ","
    assert german[1:-1] == plain[1:-1]
    assert "1.5e-07" in german[2]
