"""The manual must be true: its commands run as written, its links resolve, and it lists the program's keys."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import xarray as xr

PROVIDER = "downloads.psl.noaa.gov"
# These build or install. CI itself runs `make`.
NOT_RUN = re.compile(r"(make|git|pip|sudo|conda) ")
# Several pages show these, or use their results.
RUN_ONCE = ["eofcast demo", "eofcast run examples/enso.toml"]


def simulated(name, units, time, lat, lon, mean, seed):
    """A field with seasons, a slow oscillation that all fields of one seed share, and noise."""
    random = np.random.default_rng(seed)
    state = np.zeros(len(time), complex)
    for step in range(1, len(time)):
        state[step] = 0.9 * np.exp(0.15j) * state[step - 1] + 0.3 * random.normal()
    series = state.real + np.sin(2 * np.pi * time.day_of_year.values / 365)
    values = mean * (1 + 0.04 * (series[:, None, None] + 0.3 * random.normal(size=(len(time), len(lat), len(lon)))))
    coords = {
        "time": time,
        "lat": ("lat", np.array(lat, "f4"), {"units": "degrees_north"}),
        "lon": ("lon", np.array(lon, "f4"), {"units": "degrees_east"}),
    }
    return xr.DataArray(values.astype("f4"), coords, ("time", "lat", "lon"), name, {"units": units})


def months(first, last):
    return pd.date_range(first, last, freq="MS")


def save(data, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    data.to_netcdf(path, **options)


def pacific(name, time, seed):
    return simulated(name, "degC", time, [4, -4], [180, 220, 260], 26, seed)


def as_nmme(summers, years):
    """Three members' forecasts of June to August from 1 May, in the layout of IRI's library."""
    noise = np.random.default_rng(3).normal(1, 0.02, (len(years), 1, 3, *summers.shape[1:]))
    coords = {
        "S": ("S", 12.0 * (years - 1960) + 4, {"units": "months since 1960-01-01", "calendar": "360"}),
        "L": ("L", [2.5], {"units": "months", "pointwidth": 3.0}),
        "M": [1.0, 2, 3],
        "Y": ("Y", summers.lat.values, {"units": "degree_north"}),
        "X": ("X", summers.lon.values, {"units": "degree_east"}),
    }
    return xr.DataArray(summers.values[:, None, None] * noise, coords, list(coords), "prec", {"units": "mm/day"})


def write_for_examples(folder, served):
    """Small simulated files with the names and layouts of those that the tutorial's real jobs read."""
    ersst = pacific("sst", months("1993-01", "2003-12"), 1)
    encoding = {"time": {"units": "days since 1800-01-01"}, "sst": {"_FillValue": None, "missing_value": -9.96921e36}}
    save(ersst, served / "Datasets/noaa.ersst.v5/sst.mnmean.nc", encoding=encoding)
    for seed, model in enumerate("AB", 2):
        run = pacific("tos", months("1995-01", "2014-12"), seed).convert_calendar("noleap").to_dataset()
        run.attrs = {"source_id": model, "variant_label": "r1i1p1f1"}
        save(run, folder / f"cmip6/tos_Omon_{model}_historical_r1i1p1f1_gn_199501-201412.nc")

    junes = pd.date_range("1991-06", periods=30, freq="12MS")
    chirps = simulated("precip", "mm", junes + pd.Timedelta(days=45), [20.5, 21.5], [77.5, 78.5], 700, 4)
    for model in ("CCSM4", "CanSIPSIC3"):
        save(as_nmme(chirps / 92, junes.year.values), folder / f"data/hindcast/{model}.PRCP.nc")
    chirps = chirps.to_dataset().assign(
        time_bnds=(("time", "nv"), np.stack([junes, junes + pd.DateOffset(months=3)], 1))
    )
    chirps.time.attrs["bounds"] = "time_bnds"
    encoding = {"time": {"units": "days since 1990-01-01"}}
    save(chirps, folder / "data/rainfall/chirps_india_jja_1991-2020.nc", encoding=encoding)

    oisst = simulated("sst", "degC", pd.date_range("1986-01", "2016-01-31"), [-40.125], [150.125, 150.375], 17, 5)
    save(oisst, folder / "data/sst/oisst_v2_daily_tasman_1982-2016.nc")


def write_for_guides(folder):
    """The files that the guides ask their reader to bring."""
    sst = pacific("sst", months("1991-01", "2022-08"), 1)
    save(sst, folder / "sst.nc")
    for name, steps in (("old", slice("2009")), ("new", slice("2010", None))):
        save(sst.sel(time=steps), folder / f"archive/{name}.nc")
    shutil.copytree(folder / "examples/cmip6", folder / "cmip6")

    rain = simulated("precip", "mm/day", months("1991-01", "2022-08"), [1, 2], [36, 37], 4, 1)
    save(rain.sel(time=slice("2022-04")), folder / "rain.nc")
    starts = as_nmme(rain[6::12], np.arange(1991, 2023))
    save(starts[:-1], folder / "cfsv2/hindcasts.nc")
    save(starts[-1:], folder / "cfsv2/2022-05.nc")
    outline = {"type": "Polygon", "coordinates": [[[35, 0], [38, 0], [38, 3], [35, 3], [35, 0]]]}
    district = {"type": "Feature", "properties": {"name": "North"}, "geometry": outline}
    (folder / "districts.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [district]}))

    rain[:, 0, 0].to_series().rename("release").to_csv(folder / "release.csv")
    rain[:-12, 1, 1].to_series().rename("flow").to_csv(folder / "river.csv")

    np.save(folder / "flow.npy", np.sin(np.arange(1000)[:, None] / 7 + np.arange(4)))
    np.save(folder / "mine.npy", np.zeros((19, 20, 4)))


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    """A proxy on 127.0.0.1 that forwards nothing: it answers for the provider from its own folder, `root`."""
    root = tmp_path_factory.mktemp("provider")
    certificate, key = root / "certificate.pem", root / "key.pem"
    names = f"subjectAltName=DNS:{PROVIDER},IP:127.0.0.1"
    request = f"openssl req -x509 -nodes -newkey ed25519 -subj /CN=test -addext {names}".split()
    subprocess.run([*request, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=root)

        def do_CONNECT(self):
            self.server.asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            with tls.wrap_socket(self.connection, server_side=True) as tunnel:
                Handler(tunnel, self.client_address, self.server)
            self.close_connection = True

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.root, server.asked, server.address = root, [], f"127.0.0.1:{server.server_port}"
    server.environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    server.environment |= dict.fromkeys(["https_proxy", "http_proxy"], f"http://{server.address}")
    server.environment |= dict.fromkeys(["SSL_CERT_FILE", "CURL_CA_BUNDLE"], str(certificate))
    server.environment |= {"HOME": str(root), "XDG_CACHE_HOME": str(root / "cache")}
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def reader(cli, provider, tmp_path_factory):
    """Runs a command where a reader would, beside build/ and examples/, with every download sent to `provider`."""
    folder = tmp_path_factory.mktemp("reader")
    (folder / "build").symlink_to(cli.path.parent)
    (folder / "examples").mkdir()
    for recipe in (cli.root / "examples").glob("*.toml"):
        text = recipe.read_text()
        # Under conda, Debian's outlines may be absent. The table that names them comes last.
        kept = text if os.path.isdir("/usr/share/gmt-dcw") else text.split("[bulletin]")[0]
        (folder / "examples" / recipe.name).write_text(kept)
    write_for_examples(folder / "examples", provider.root)
    write_for_guides(folder)
    paths = {"PATH": f"{cli.path.parent}:{os.environ['PATH']}", "PYTHONPATH": str(cli.root / "build/python")}

    def run(*command, status=0):
        result = subprocess.run(command, cwd=folder, env=provider.environment | paths, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result

    # No real host is named until the program is seen to go through the proxy.
    run("eofcast", "inspect", f"https://{provider.address}/Datasets/noaa.ersst.v5/sst.mnmean.nc")
    assert provider.asked == [provider.address]
    for line in RUN_ONCE:
        assert "Niño 3.4" in run(*line.split()).stdout
    assert set(provider.asked[1:]) == {f"{PROVIDER}:443"}
    assert "simulated" in cli.open(folder / "out/demo/forecast.nc").attrs["comment"]
    run.folder = folder
    return run


def blocks(text):
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def is_run_here(line):
    return not NOT_RUN.match(line) and line.split("#")[0].strip().removeprefix("build/") not in RUN_ONCE


@pytest.mark.parametrize(
    "pages",
    ["../README", "tutorial", "seasonal bulletin", "guidance", "nightly", "simulations", "snapshots search", "python"],
)
def test_a_guide_runs_as_written(cli, reader, pages):
    text = "".join((cli.root / f"docs/{page}.md").read_text() for page in pages.split())
    assert blocks(text)
    python = ""
    for language, code in blocks(text):
        if language == "toml":
            (reader.folder / re.match(r"# (\S+)\n", code)[1]).write_text(code)
        elif language == "sh":
            said = reader("sh", "-exc", "\n".join(filter(is_run_here, code.splitlines()))).stderr
            assert "no usable start" not in said
        elif language == "crontab":
            assert "days ago" in reader("sh", "-c", code.split("&&")[1], status=3).stderr
        elif language == "python":
            python += code
        else:
            assert language in ("cmake", "cpp", "text")
    reader(sys.executable, "-c", python)
    assert not [path for path in re.findall(r"`(out/[\w./-]+)`", text) if not (reader.folder / path).exists()]


def test_the_examples_and_the_recipes_of_the_reference_are_valid(cli, tmp_path):
    recipes = sorted((cli.root / "examples").glob("*.toml"))
    for number, (_, code) in enumerate(blocks((cli.root / "docs/recipe.md").read_text())):
        recipes.append(tmp_path / f"{number}.toml")
        recipes[-1].write_text(code)
    assert cli("check", *recipes).stdout.count(": valid") == len(recipes) > 0


def test_every_link_resolves(cli):
    def prose(page):
        return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)

    def anchors(page):
        headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    manual = sorted(cli.root.glob("docs/*.md"))
    broken = []
    for page in [*cli.root.glob("*.md"), *manual]:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
    assert not [page.name for page in manual if f"(docs/{page.name})" not in prose(cli.root / "README.md")]


def accepted_keys(root):
    """The keys that each option struct lists, by the struct's name."""
    found = {"Recipe": {"seed"}}
    for path in root.glob("src/**/*.?pp"):
        text = path.read_text()
        for struct, body in re.findall(
            r"Keys (?:(\w+)::)?keys\(\) \{(.*?return[^;]*;\s*\}$)", text, re.DOTALL | re.MULTILINE
        ):
            keys = found.setdefault(struct or re.search(r"struct (\w+)", text)[1], set())
            keys.update(re.findall(r'"(\w+)", (?:\.slot = )?&', body))
    return found


def test_the_reference_has_every_key_and_no_other(cli):
    accepted = accepted_keys(cli.root)
    structs = {"top": ["Recipe"], "target": ["Source", "InputRecipe", "RainRecipe"], "index": ["BoxRecipe"]}
    for section in (cli.root / "docs/recipe.md").read_text().split("\n## ")[1:]:
        table = re.search(r"\w+", section)[0].lower()
        names = structs.get(table, [f"{table.title()}Settings", f"{table.title()}Recipe"])
        listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", section, re.MULTILINE)))
        assert sorted(listed) == sorted(key for name in names for key in accepted.pop(name, [])), table
    assert not accepted
