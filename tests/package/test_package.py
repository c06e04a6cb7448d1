"""A project outside the checkout can link the library, however it gets it."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("PAIRSTREAM_BIN", ROOT / "build/release/bin")).parent
HEADERS = sorted((ROOT / "include/pairstream").glob("*.hpp"))
VERSION_HEADER = ROOT / "include/pairstream/version.hpp"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_and_run(folder, example, *options):
    source = f"-DSOURCE={ROOT / 'examples' / example}"
    run("cmake", "-S", ROOT / "tests/package/consumer", "-B", folder, "-GNinja", source, *options)
    run("cmake", "--build", folder)
    return run(folder / "consumer")


def install_and_move(build, folder, *options):
    run("cmake", "--install", build, "--prefix", folder / "first", *options)
    return (folder / "first").rename(folder / "moved")


def ranks_with(prefix):
    options = [f"-DCMAKE_PREFIX_PATH={prefix}"]
    return "rough at" in build_and_run(prefix.parent / "build", "rank_a_stream.cpp", *options)


def exports(library, *options):
    return run("nm", "--defined-only", "--extern-only", "-C", "-j", *options, library).splitlines()


def test_an_installation_can_be_moved_and_holds_no_path_of_this_machine(tmp_path):
    prefix = install_and_move(BUILD, tmp_path)
    assert len(run(prefix / "bin/pairstream", "simulate", "sensors", "--rows=3").splitlines()) == 4
    page = gzip.decompress((prefix / "share/man/man1/pairstream.1.gz").read_bytes()).decode()
    assert '.SH "PAIRSTREAM RUN"' in page and r"\-\-target" in page
    for file in prefix.rglob("*.cmake"):
        assert not re.search(r'[";:]/(usr|lib|opt|tmp|home)/', file.read_text()), file
    assert ranks_with(prefix)


def test_the_library_installs_without_the_c_library_and_the_command(tmp_path):
    prefix = install_and_move(BUILD, tmp_path, "--component=library")
    assert not (prefix / "bin").exists() and not list(prefix.rglob("libpairstream_c*"))
    assert ranks_with(prefix)


def test_a_c_project_needs_only_the_c_library(tmp_path):
    prefix = install_and_move(BUILD, tmp_path, "--component=c")
    assert build_and_run(tmp_path / "build", "plain_c.c", f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_fetchcontent_builds_a_shared_library_under_a_projects_strict_warnings(tmp_path):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    options = [f"-DPAIRSTREAM_URL={ROOT.as_uri()}", f"-DPAIRSTREAM_TAG={commit}"]
    options += ["-DBUILD_SHARED_LIBS=ON", "-DCMAKE_CXX_FLAGS=-Werror -Wall -Wfloat-equal -Wundef"]
    assert "rough at" in build_and_run(tmp_path / "fetched", "rank_a_stream.cpp", *options)
    prefix = install_and_move(tmp_path / "fetched", tmp_path)
    (shared,) = prefix.glob("lib*/libpairstream.so")
    assert "pairstream::Ranker::reset()" in exports(shared, "-D")
    assert not any("::Impl::" in name for name in exports(shared, "-D"))
    assert ranks_with(prefix)


def test_the_library_exports_what_the_headers_declare_and_no_more():
    code = re.sub(r"//.*", "", "".join(header.read_text() for header in HEADERS))
    declared = {*re.findall(r"\b(?:class|struct) (\w+) [:{f]", code)}
    declared |= {*re.findall(r"(?m)^(?:\S.* )?(\w+)\(", code)}

    def outer_names(archive):
        names = (re.match(r"(?:[\w ]+ for )?pairstream::(\w+)", name) for name in exports(archive))
        return {name[1] for name in names if name}

    public = outer_names(BUILD / "lib/libpairstream.a")
    assert public == declared & outer_names(BUILD / "lib/libpairstream_whole.a")
    assert {"Ranker", "to_json"} < public


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.stem)
def test_cpp17_gives_one_error_that_names_the_remedy(header):
    compiler = ["c++", "-std=c++17", "-fsyntax-only", f"-I{ROOT}/include", "-xc++", "-"]
    source = f"#include <pairstream/{header.name}>"
    errors = subprocess.run(compiler, input=source, capture_output=True, text=True).stderr
    assert errors.count("error:") == 1 and "-std=c++20" in errors


def test_the_version_macros_agree_with_each_other():
    macros = dict(re.findall(r"#define PAIRSTREAM_(\w+) (\S+)", VERSION_HEADER.read_text()))
    parts = ".".join(macros[f"VERSION_{part}"] for part in ("MAJOR", "MINOR", "PATCH"))
    assert run(BUILD / "bin/pairstream", "--version") == f"pairstream {parts}\n"


def link_beside_own_eigen(output, *flags):
    includes = run("pkg-config", "--cflags", "eigen3").split()
    archive = BUILD / "lib/libpairstream.a"
    libraries = [archive, "-lfmt", "-lhwy", "-lz", "-lcbor"]
    run("c++", "-std=c++20", *flags, f"-I{ROOT}/include", *includes, *libraries, "-o", output)


def test_a_program_with_its_own_eigen_and_flags_cannot_replace_ours(tmp_path):
    wide = ["-mavx2", "-mfma"] if " avx2 " in Path("/proc/cpuinfo").read_text() else []
    source = ROOT / "tests/package/consumer/own_eigen.cpp"
    link_beside_own_eigen(tmp_path / "program", "-O0", *wide, source)
    assert run(tmp_path / "program") == "learned"


def test_a_plugin_exports_no_third_party_code_of_ours(tmp_path):
    source = ROOT / "examples/cyclic_preferences.cpp"
    link_beside_own_eigen(tmp_path / "plugin.so", "-shared", "-fPIC", source)
    exported = run("nm", "-D", "--defined-only", "-j", tmp_path / "plugin.so").splitlines()
    assert any("PairModel" in name for name in exported)
    theirs = re.compile(r"_Z[A-Z]*(5Eigen|3fmt|8nlohmann|5boost|3hwy)")
    assert list(filter(theirs.match, exported)) == []
