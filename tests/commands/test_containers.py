"""Workbooks, compressed files, archives, Zarr stores and OPeNDAP give the numbers of the plain file."""

import bz2
import datetime
import gzip
import http.server
import json
import lzma
import os
import re
import shutil
import struct
import threading
import urllib.parse
import zipfile

import numcodecs
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
import xlwt
import zarr

pytestmark = [pytest.mark.filterwarnings("ignore:::zarr"), pytest.mark.filterwarnings("ignore:Consolidated metadata")]
CHEAP = ["--set=model.kind=persistence", "--set=forecast.leads=1"]


@pytest.fixture
def seen(cli):
    def inspect(*words, **options):
        found = json.loads(cli("inspect", *words, "--json", **options).stdout)["variables"]
        keys = ("name", "units", "steps", "first", "last", "locations", "mean")
        return sorted([tuple(variable[key] for key in keys) for variable in found])

    return inspect


@pytest.fixture
def hindcast(cli, tmp_path):
    """Persistence repeats the record, value by value."""

    def run(path, *words, **options):
        cli("run", path, "--out", tmp_path / "run", *CHEAP, *words, **options)
        return cli.open(tmp_path / "run/hindcast.nc")

    return run


@pytest.fixture(scope="module")
def field(sst):
    return sst.isel(time=slice(100)).to_dataset()


@pytest.fixture
def plain(field, tmp_path):
    field.to_netcdf(path := tmp_path / "plain.nc")
    return path


@pytest.fixture(scope="module")
def table():
    values = np.random.default_rng(3).normal(10, 3, (90, 2)).round(6)
    values[5, 0] = np.nan
    return pd.DataFrame(values, pd.date_range("1999-12-30", periods=90, freq="7h", name="date"), ["São Luís", "b, c"])


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("suffix, pack", [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_a_compressed_file_is_its_plain_one(cli, seen, field, table, tmp_path, suffix, pack):
    field.to_netcdf(tmp_path / "new.nc")
    field.to_netcdf(tmp_path / "classic.nc", format="NETCDF3_CLASSIC")
    table.to_csv(tmp_path / "table.csv")
    (scratch := tmp_path / "scratch").mkdir()
    for name in ("new.nc", "classic.nc", "table.csv"):
        (path := tmp_path / f"{name}.{suffix}").write_bytes(packed := pack((tmp_path / name).read_bytes()))
        assert seen(path, env=os.environ | {"TMPDIR": str(scratch)}) == seen(tmp_path / name)
        for damaged in (packed[:-40], packed[:200] + bytes([packed[200] ^ 1]) + packed[201:]):
            path.write_bytes(damaged)
            cli("inspect", path, status=3, says=f"{path}: cannot unpack")
    assert not list(scratch.iterdir())


def test_stations_are_named_after_their_files_without_the_compression(hindcast, table, tmp_path):
    for name, column in zip(("lyon", "paris"), table, strict=True):
        table[column].rename("level").to_csv(tmp_path / f"{name}.csv.gz")
    assert list(hindcast(tmp_path / "*.csv.gz").station.values) == ["lyon", "paris"]


def test_an_archive_gives_its_data_and_not_its_paperwork(cli, seen, hindcast, field, plain, tmp_path):
    members = {"README.txt": "About", "list.csv": "a,b", "__MACOSX/._0.nc": "junk"}
    for first in (0, 50):
        field.isel(time=slice(first, first + 50)).to_netcdf(tmp_path / "half.nc")
        members[f"años/{first}.nc" + ".gz" * (first > 0)] = (gzip.compress if first else bytes)(
            (tmp_path / "half.nc").read_bytes()
        )
    # Copernicus sends archives under the name that was asked for.
    xr.testing.assert_equal(hindcast(zipped(tmp_path / "download.nc", members)).sst, hindcast(plain).sst)
    assert seen(tmp_path / "download.nc", "--set=target.unpack=0.nc")[0][2] == 50
    cli("inspect", tmp_path / "download.nc", "--set=target.unpack=*.grib", status=3, says="it holds README.txt")
    (tmp_path / "tree").mkdir()
    shutil.copy(plain, tmp_path / "tree")
    assert seen(shutil.make_archive(tmp_path / "all", "gztar", tmp_path / "tree")) == seen(plain)


def test_an_archive_of_unlike_texts_asks_which_to_read(cli, seen, table, tmp_path):
    table.to_csv(tmp_path / "table.csv")
    path = zipped(tmp_path / "ecad.zip", {"RR_1.txt": table.to_csv(), "stations.txt": "1,Paris"})
    cli("inspect", path, status=3, says="unpack = ")
    assert seen(path, "--set=target.unpack=RR_*") == seen(tmp_path / "table.csv")


def test_the_limit_of_size_is_that_of_the_unpacked_text(cli, tmp_path):
    (path := tmp_path / "large.csv.gz").write_bytes(gzip.compress(b"2000-01-01,1\n" * 1_000_000) * 160)
    cli("inspect", path, status=3, says="unpacks to more than the limit of 2000000000 bytes")


def write_xls(table, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for column, name in enumerate([table.index.name, *table.columns]):
        sheet.write(0, column, name)
    for row, (time, *values) in enumerate(table.itertuples(), start=1):
        sheet.write(row, 0, time.to_pydatetime(), xlwt.easyxf(num_format_str="dd/mm/yyyy hh:mm"))
        for column, value in enumerate(values, start=1):
            if not np.isnan(value):
                sheet.write(row, column, value, xlwt.easyxf(num_format_str='0.0 "mm a day"'))
    book.save(path)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_a_workbook_is_its_table(cli, seen, hindcast, table, tmp_path, suffix):
    table.to_csv(tmp_path / "table.csv")
    (write_xls if suffix == "xls" else pd.DataFrame.to_excel)(table, path := tmp_path / f"table.{suffix}")
    assert seen(path) == seen(tmp_path / "table.csv")
    xr.testing.assert_equal(hindcast(path), hindcast(tmp_path / "table.csv"))
    assert seen(zipped(tmp_path / "sent.zip", {path.name: path.read_bytes()})) == seen(path)
    path.write_bytes(path.read_bytes()[:1500])
    cli("inspect", path, status=3, says=str(path))


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_one_of_several_sheets_must_be_chosen(cli, seen, table, tmp_path, suffix):
    with pd.ExcelWriter(path := tmp_path / f"two.{suffix}") as book:
        table.to_excel(book, sheet_name="All")
        table[:10].to_excel(book, sheet_name="Few", startrow=2, startcol=1)
        pd.DataFrame().to_excel(book, sheet_name="Empty")
    cli("inspect", path, status=3, says='"All", "Few"; choose one')
    assert seen(path, "--set=target.sheet=Few")[0][2] == 10
    cli("inspect", path, "--set=target.sheet=Other", status=3, says="has no sheet")


def test_dates_from_1904_and_formulas_without_results(cli, seen, tmp_path):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    for row in [("date", "level"), *((datetime.date(2001, 2, day), day) for day in (1, 2, 3))]:
        book.active.append(row)
    book.save(path := tmp_path / "mac.xlsx")
    assert seen(path)[0][2:] == (3, "2001-02-01", "2001-02-03", 1, 2)
    book.active["XF9999"] = "x"
    book.save(path)
    cli("inspect", path, status=3, says="runs to XF9999")
    book.active["B3"] = "=B2+1"
    book.save(path)
    cli("inspect", path, status=3, says="the cell B3")


@pytest.mark.parametrize("days", [3, 3001])
def test_the_formulas_of_an_old_workbook_give_their_results(seen, tmp_path, days):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    book.add_sheet("Empty")
    sheet = book.add_sheet("Data")
    sheet.write(0, 0, "date")
    sheet.write(0, 1, "level")
    for day in range(1, days):
        sheet.write(day, 0, 36525 + day, dated)
        sheet.write(day, 1, -1.25 if day % 2 else 3.25)
    sheet.write(days, 0, xlwt.Formula(f"A{days}+1"), dated)
    sheet.write(days, 1, xlwt.Formula(f"{days}+1"))
    book.save(path := tmp_path / "old.xls")
    # xlwt leaves the results blank, so they are entered as Excel would.
    content, blank = path.read_bytes(), bytes([3, 0, 0, 0, 0, 0, 255, 255])
    for result in (36525 + days, days + 1):
        content = content.replace(blank, struct.pack("<d", result), 1)
    path.write_bytes(content)
    assert seen(path)[0][2:4] + seen(path)[0][-1:] == (days, "2000-01-01", 2)


CHUNKS = {"chunks": (7, 2, 4)}
STORES = [
    (2, {}),
    (2, CHUNKS | {"compressors": None}),
    (2, CHUNKS | {"compressors": numcodecs.Blosc("zstd", shuffle=2)}),
    (2, CHUNKS | {"compressors": numcodecs.Zlib(), "filters": [numcodecs.Shuffle(4)]}),
    (2, CHUNKS | {"compressors": numcodecs.LZ4()}),
    (2, CHUNKS | {"compressors": numcodecs.GZip(), "_FillValue": -5.0}),
    (3, {}),
    (3, CHUNKS | {"compressors": [zarr.codecs.BloscCodec(), zarr.codecs.Crc32cCodec()], "_FillValue": -5.0}),
    (3, CHUNKS | {"shards": (28, 4, 4), "compressors": [zarr.codecs.GzipCodec()]}),
    (3, CHUNKS | {"filters": [zarr.codecs.TransposeCodec(order=(2, 0, 1))]}),
    (3, CHUNKS | {"serializer": zarr.codecs.BytesCodec(endian="big")}),
]


@pytest.mark.parametrize("version, encoding", STORES)
def test_a_zarr_store_is_its_netcdf_file(hindcast, field, tmp_path, version, encoding):
    # A chunk of land is never written.
    field = field.where((field.lat > -4) | (field.lon > 200))
    field.to_netcdf(tmp_path / "plain.nc")
    field.to_zarr(tmp_path / "store.zarr", zarr_format=version, encoding={"sst": encoding})
    box = "--set=target.longitude=[180,240]"
    xr.testing.assert_equal(hindcast(tmp_path / "store.zarr", box).sst, hindcast(tmp_path / "plain.nc", box).sst)


@pytest.mark.parametrize("version", [2, 3])
def test_packed_stations_in_a_zipped_store(cli, hindcast, table, tmp_path, version):
    stations = xr.DataArray(table, dims=("date", "station"), name="level").to_dataset()
    encoding = {"level": {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -9}}
    stations.to_netcdf(tmp_path / "plain.nc", encoding=encoding)
    for kind in (object, str):
        stations["station"] = np.array(table.columns, kind)
        stations.to_zarr(tmp_path / "store.zarr", mode="w", zarr_format=version, encoding=encoding)
        path = shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "store.zarr")
        xr.testing.assert_equal(hindcast(path), hindcast(tmp_path / "plain.nc"))


def test_a_store_in_fortran_order_with_nested_chunks(hindcast, field, plain, tmp_path):
    field.to_zarr(store := tmp_path / "store.zarr", zarr_format=2, consolidated=False)
    labels, keys = dict(zarr.open_array(store / "sst").attrs), {"name": "v2", "separator": "/"}
    options = {"order": "F", "chunk_key_encoding": keys, "attributes": labels, "fill_value": np.nan, "zarr_format": 2}
    zarr.create_array(store / "sst", data=field.sst.values, overwrite=True, **options, **CHUNKS)
    xr.testing.assert_equal(hindcast(store).sst, hindcast(plain).sst)


def test_a_store_serves_every_command(cli, field, tmp_path):
    field.to_zarr(store := tmp_path / "store.zarr")
    cli("run", store, "--out", tmp_path / "run", *CHEAP)
    cli("forecast", tmp_path / "run/model.nc", store, "--out", tmp_path / "next.nc")
    xr.testing.assert_equal(cli.open(tmp_path / "next.nc").sst, cli.open(tmp_path / "run/forecast.nc").sst)


def test_a_store_that_cannot_be_decoded_is_refused(cli, field, tmp_path):
    field.to_zarr(store := tmp_path / "a.zarr", zarr_format=2, encoding={"sst": {"filters": [numcodecs.Delta("f4")]}})
    cli("inspect", store, status=3, says="the codec delta")
    field.to_zarr(store, mode="w", zarr_format=2)
    (store / "sst/0.0.0").write_bytes((store / "sst/0.0.0").read_bytes()[:-9])
    cli("inspect", store, status=3, says="sst/0.0.0 is truncated or damaged")
    (store / "sst/.zarray").write_text('{"shape": 3')
    cli("inspect", store, status=3, says="metadata of /sst/ are damaged")


class Dap2(http.server.BaseHTTPRequestHandler):
    """Serves `server.dataset` at /dodsC/sst, and no file, as THREDDS does."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        path, _, query = urllib.parse.unquote(self.path).partition("?")
        self.server.queries.append(query)
        variables, wanted = self.server.dataset.variables, {}
        for item in query.split(",") if query else variables:
            ranges = [list(map(int, text.split(":"))) for text in re.findall(r"\[(.*?)]", item)]
            name = item.split("[")[0]
            wanted[name] = variables[name][tuple(slice(r[0], r[-1] + 1) for r in ranges)]
        lines = [
            f"Float{8 * v.dtype.itemsize} {name}{''.join(f'[{d} = {n}]' for d, n in v.sizes.items())};"
            for name, v in wanted.items()
        ]
        structure = "Dataset {\n" + "\n".join(lines) + "\n} sst;\n"
        labels = [
            name + " { " + " ".join(f'String {key} "{text}";' for key, text in variable.attrs.items()) + " }"
            for name, variable in variables.items()
        ]
        values = [
            struct.pack(">2i", v.size, v.size) + v.values.astype(f">f{v.dtype.itemsize}").tobytes()
            for v in wanted.values()
        ]
        body = {
            "/dodsC/sst.dds": structure.encode(),
            "/dodsC/sst.das": ("Attributes {\n" + "\n".join(labels) + "\n}\n").encode(),
            "/dodsC/sst.dods": f"{structure}Data:\n".encode() + b"".join(values),
        }.get(path, b"")
        if path.endswith(".dods") and "sst" in query:
            body = self.server.spoil(body)
        self.send_response(200 if body else 400)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_an_opendap_address_is_its_file_and_keeps_its_password(cli, hindcast, plain, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Dap2) as server:
        server.dataset, server.queries = xr.load_dataset(plain, decode_times=False), []
        server.dataset["time"] = server.dataset.time.astype(float)
        server.spoil = bytes
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://ann:s3cret@127.0.0.1:{server.server_port}/dodsC/sst"
        env = {name: text for name, text in os.environ.items() if not name.lower().endswith("_proxy")}
        env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        try:
            expected = hindcast(plain, box := "--set=target.latitude=[0,8]").sst
            xr.testing.assert_equal(hindcast(address, box, env=env).sst, expected)
            assert not any(b"s3cret" in content for content in cli.contents(tmp_path / "run").values() if content)
            assert any("[2:4]" in query for query in server.queries)
            cli("forecast", tmp_path / "run/model.nc", address, "--out", tmp_path / "next.nc", env=env)
            assert "s3cret" not in cli("inspect", address + "x", env=env, status=3, says="400").stderr
            for spoil in (lambda body: body[:-100], lambda _: b"", lambda _: b'Error { message = "large"; };'):
                server.spoil = spoil
                assert "s3cret" not in cli("inspect", address, env=env, status=3, says="cannot read sst").stderr
        finally:
            server.shutdown()
