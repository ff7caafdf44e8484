"""tests/setup.sh, with stand-ins for the package manager."""

SYSTEM = """
source tests/setup.sh
dpkg-query() { [[ ${!#} == gcc ]] && echo installed; }
apt-cache() { [[ $2 != python3-mesonpy ]] && echo "Package: $2"; }
as_root() { [[ $* == *update* ]] || echo "ran $*" >&2; }
"""


def test_a_package_that_the_system_lacks_is_named_and_the_rest_installed(root, run):
    said = run("bash", "-c", SYSTEM + "install_packages gcc python3-mesonpy check 2>&1", cwd=root)
    assert "no package python3-mesonpy" in said
    assert said.endswith("--no-install-recommends check\n")


def test_a_study_of_accuracy_installs_no_peer(root, run):
    packages = run("bash", "-c", SYSTEM + "packages_of bench", cwd=root).split()
    assert "python3-numpy" in packages
    assert not [name for name in packages if name.endswith(("opencv", "faiss", "sklearn"))]
