"""The slides as a PowerPoint file."""

import io
import subprocess
import zipfile

import openpyxl
import pytest
from pptx import Presentation

import scorecard
from scorecard.sharing.blind import blinded
from tests import live, studies
from tests.odd_studies import EVERY_ODD
from tests.studies import HOSTILE_NAMES, TRIAGE, plan


def picture_of(slide):
    (shape,) = (each for each in slide.shapes if each.has_chart or each.has_table)
    return shape.chart if shape.has_chart else shape.table


def cells_of(chart):
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    return sheet, [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]


def test_each_slide_has_its_finding_one_native_picture_and_notes(exported):
    """a scores 0.5 × 0.75 + 0.5 × 0.75, and b 0.5 × 1 + 0.5 × 0.4."""
    question, gates, trade_off, scores, last = Presentation(exported("pptx", plan(incumbent="b"))).slides
    assert [each.shapes.title.text for each in (question, gates, scores, last)] == [
        "Should we switch from b?",
        "Every candidate meets every requirement.",
        "a scores highest under baseline.",
        "Switch from b to a.",
    ]
    assert [each.values for each in picture_of(question).series] == [(50, 50)]
    assert [each.values for each in picture_of(scores).series] == [(0.375, 0.5), (0.375, 0.2)]
    points = {each.name: tuple(each.iter_values()) for each in picture_of(trade_off).series}
    assert (points["a (first choice)"], points["b (incumbent)"]) == ((0.75,), (1,))
    assert "100% → 75%" in [cell.text for cell in picture_of(last).iter_cells()]
    assert all(each.notes_slide.notes_text_frame.text for each in (question, gates, trade_off, scores, last))
    assert studies.result(plan(incumbent="b"))["rules_sha256"] in question.notes_slide.notes_text_frame.text


def test_each_charts_sheet_holds_its_figures_where_the_chart_looks_for_them(exported):
    charts = [
        shape.chart
        for slide in Presentation(exported("pptx", TRIAGE)).slides
        for shape in slide.shapes
        if shape.has_chart
    ]
    assert len(charts) == 5
    for chart in charts:
        sheet, _ = cells_of(chart)
        for reference in chart._chartSpace.xpath("//c:numRef | //c:strRef"):
            formula, *cached = (each.text for each in reference.iter("{*}f", "{*}v"))
            found = sheet[formula.split("!")[1].replace("$", "")]
            values = [row[0].value for row in found] if isinstance(found, tuple) else [found.value]
            is_text = reference.tag.endswith("strRef")
            assert values == (cached if is_text else pytest.approx([*map(float, cached)]))


def test_bars_of_negative_figures_lie_on_their_axis(exported):
    metrics = {"reward": {"better": "higher", "scale": {"worst": -10, "best": 0}}}
    trials = studies.table(a={"reward": [-2, -3]}, b={"reward": [-5, -6]})
    chart = picture_of(Presentation(exported("pptx", plan(metrics=metrics, weights={"reward": 1}), trials)).slides[-3])
    assert chart.series[0].values == (-2.5, -5.5)
    assert chart.value_axis.minimum_scale < -5.5 < 0 < chart.value_axis.maximum_scale


def test_names_stay_text(exported):
    slides = Presentation(exported("pptx", *studies.hostile(40))).slides
    cells = [cell for slide in slides for shape in slide.shapes if shape.has_chart for cell in cells_of(shape.chart)[1]]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)
    assert any(str(cell.value).startswith(HOSTILE_NAMES[0]) for cell in cells)


def test_a_blind_deck_holds_no_name(tmp_path):
    scorecard.export(blinded(studies.loaded(TRIAGE), "", "seed")[0], tmp_path / "blind.pptx")

    def texts(data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from texts(archive.read(name)) if name.endswith(".xlsx") else [archive.read(name)]

    everything = b" ".join(texts((tmp_path / "blind.pptx").read_bytes()))
    assert b"Model A" in everything
    assert [name for name in (b"alder-", b"birch-", b"cedar-", b"elm-") if name in everything] == []


@pytest.mark.parametrize("name", [name for name in EVERY_ODD if name != "500 candidates"])
def test_no_slide_of_an_odd_study_is_empty_or_off_the_page(exported, name):
    file = Presentation(exported("pptx", *EVERY_ODD[name][:2]))
    for slide in file.slides:
        assert slide.shapes.title.text
        assert picture_of(slide) is not None
        assert max(shape.top + shape.height for shape in slide.shapes) <= file.slide_height


@pytest.mark.slow
def test_libreoffice_draws_the_points_of_the_plot(exported, tmp_path):
    office, to_text = (
        live.program("soffice", package="libreoffice-impress"),
        live.program("pdftotext", package="poppler-utils"),
    )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        [office, profile, "--headless", "--convert-to", "pdf", exported("pptx", TRIAGE)], cwd=tmp_path, check=True
    )
    pages = subprocess.check_output([to_text, tmp_path / "export.pdf", "-"], text=True).split("\f")
    assert len(pages) - 1 == 6
    assert "alder-medium (first choice)" in " ".join(pages[2].split())
