"""`oxfort lsp` on the project `atlas`, through pytest-lsp's client with the capabilities of VS Code."""

import asyncio
import shutil
import subprocess
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any

import pytest
import pytest_lsp
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

ATLAS = Path(__file__).parent.parent / "projects" / "atlas"
MAIN, GEOMETRY, FIELD, TALLY = "app/main.f90", "src/geometry.f90", "src/field.F90", "legacy/tally.f"
PATIENCE = 60  # Seconds, after which the server is taken to hang.

pytestmark = pytest.mark.asyncio


class Editor:
    """Lines count from 1. In a snippet of a line, `|` is the cursor."""

    def __init__(self, client: pytest_lsp.LanguageClient, root: Path) -> None:
        self.client, self.root = client, root
        self.documents: dict[str, TextDocument] = {}

    def open(self, file: str) -> TextDocument:
        if file not in self.documents:
            uri, text = (self.root / file).as_uri(), (self.root / file).read_bytes().decode()
            self.documents[file] = TextDocument(uri, text, version=1)
            item = types.TextDocumentItem(uri, "fortran", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self.documents[file]

    def change(self, file: str, where: types.Range, text: str) -> None:
        document, change = self.open(file), types.TextDocumentContentChangePartial(where, text)
        document.apply_change(change)
        document.version = (document.version or 0) + 1
        identifier = types.VersionedTextDocumentIdentifier(document.version, document.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))

    def position(self, file: str, line: int, snippet: str) -> types.Position:
        text = self.open(file).lines[line - 1]
        before = text[: text.index(snippet.replace("|", "")) + snippet.index("|")]
        return types.Position(line - 1, len(before.encode("utf-16-le")) // 2)

    def replace(self, file: str, line: int, old: str, new: str) -> None:
        self.change(file, types.Range(self.position(file, line, f"|{old}"), self.position(file, line, f"{old}|")), new)

    def type_line(self, file: str, line: int, text: str) -> tuple[str, int, str]:
        start = types.Position(line - 1, 0)
        self.change(file, types.Range(start, start), text + "\n")
        return file, line + text.count("\n"), text.split("\n")[-1] + "|"

    async def ask(self, method: str, file: str, line: int, snippet: str, **more: object) -> Any:
        position = self.position(file, line, snippet)
        method, converter = f"textDocument/{method}", converters.get_converter()
        params = {"textDocument": {"uri": self.open(file).uri}, "position": converter.unstructure(position), **more}
        typed = converter.structure(params, types.METHOD_TO_TYPES[method][2])
        return await asyncio.wait_for(self.client.protocol.send_request_async(method, typed), PATIENCE)

    async def places(self, method: str, file: str, line: int, snippet: str, **more: object) -> str:
        return " ".join(
            f"{Path(it.uri).name}:{it.range.start.line + 1}"
            for it in await self.ask(method, file, line, snippet, **more) or []
        )

    async def diagnostics(
        self, file: str, until: Callable[[Sequence[types.Diagnostic]], object]
    ) -> Sequence[types.Diagnostic]:
        uri = self.open(file).uri
        async with asyncio.timeout(PATIENCE):
            while uri not in self.client.diagnostics or not until(self.client.diagnostics[uri]):
                await asyncio.sleep(0.01)
        return self.client.diagnostics[uri]

    async def rename(self, file: str, line: int, snippet: str, name: str) -> None:
        edit = await self.ask("rename", file, line, snippet, newName=name)
        for uri, edits in edit.changes.items():
            edited = str(Path(to_fs_path(uri) or "").relative_to(self.root))
            for one in reversed(edits):
                self.change(edited, one.range, one.new_text)
            (self.root / edited).write_bytes(self.open(edited).source.encode())

    def run_program(self) -> bytes:
        sources = [str(path) for path in self.root.glob("*/*.[fF]*")]
        return subprocess.run(
            ["oxfort", "run", "-Iinclude", *sources], cwd=self.root, check=True, stdout=subprocess.PIPE
        ).stdout


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=["oxfort", "lsp", "--stdio"]))
async def client(lsp_client: pytest_lsp.LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    root = shutil.copytree(ATLAS, tmp_path / "my atlas")
    lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities, root_uri=root.as_uri()))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client: pytest_lsp.LanguageClient, tmp_path: Path) -> Editor:
    return Editor(client, tmp_path / "my atlas")


async def test_diagnostics_come_and_go_while_typing(editor: Editor) -> None:
    await editor.diagnostics(MAIN, lambda found: not found)
    editor.type_line(MAIN, 12, "  print *, '🐂é', raduis")
    [error] = await editor.diagnostics(MAIN, bool)
    assert error.range == types.Range(types.Position(11, 18), types.Position(11, 24))
    assert "did you mean `radius`?" in error.message
    editor.replace(MAIN, 12, "raduis", "radius")
    await editor.diagnostics(MAIN, lambda found: not found)


async def test_an_edit_reaches_the_files_that_depend_on_it(editor: Editor) -> None:
    await editor.diagnostics(MAIN, lambda found: not found)
    editor.replace(FIELD, 7, "relax(u, source, total)", "relax(u, source, total, i)")
    [error] = await editor.diagnostics(MAIN, bool)
    assert "`i` of `relax` is missing" in error.message
    editor.client.text_document_did_close(
        types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(editor.open(FIELD).uri))
    )
    await editor.diagnostics(MAIN, lambda found: not found)
    editor.replace("include/state.inc", 1, "INTEGER", "INTEGER(3)")
    error, *_ = await editor.diagnostics(TALLY, bool)
    assert error.range.start.line == 3


async def test_files_come_and_go_on_disk(editor: Editor) -> None:
    def tell(kind: types.FileChangeType) -> None:
        editor.client.workspace_did_change_watched_files(
            types.DidChangeWatchedFilesParams([types.FileEvent(new.as_uri(), kind)])
        )

    new = editor.root / "src/units.f90"
    editor.type_line(MAIN, 2, "  use units")
    await editor.diagnostics(MAIN, bool)
    new.write_text("module units\nend\n")
    tell(types.FileChangeType.Created)
    await editor.diagnostics(MAIN, lambda found: not found)
    new.unlink()
    tell(types.FileChangeType.Deleted)
    await editor.diagnostics(MAIN, bool)


@pytest.mark.parametrize(
    ("file", "line", "snippet", "parts"),
    [
        (MAIN, 20, "%rad|ius", ["real(dp) :: radius = 1", "geometry::circle%radius", "From the centre to the edge."]),
        (
            MAIN,
            14,
            "|enlarge",
            ["subroutine grow_circle(figure, factor)", "real(dp), intent(in) :: factor", "Makes a circle larger."],
        ),
        (MAIN, 30, "largest|", ["function largest(circles) result(best)", "The figure with the largest area."]),
        (MAIN, 23, "|tally", ["double precision :: sum", "Adds X to the running total"]),
        (MAIN, 2, "|dp", ["dp => real64", "real64 = 8"]),
        (FIELD, 13, "|CELLS", ["#define CELLS 64"]),
        (FIELD, 16, "|nint", ["nint(a, [kind])"]),
        (TALLY, 7, "|TOTAL", ["double precision :: total", "/state/"]),
    ],
)
async def test_hover(editor: Editor, file: str, line: int, snippet: str, parts: list[str]) -> None:
    text = (await editor.ask("hover", file, line, snippet)).contents.value
    assert [part for part in parts if part not in text] == []


async def test_navigation(editor: Editor) -> None:
    assert await editor.places("definition", MAIN, 15, "|enlarge") == "geometry.f90:77"
    assert await editor.places("definition", MAIN, 30, "|largest") == "comparison.f90:3"
    assert await editor.places("definition", MAIN, 9, "|dp") == "kinds.f90:2"
    assert await editor.places("definition", TALLY, 4, "|state") == "state.inc:1"
    assert await editor.places("definition", GEOMETRY, 62, "not the |radius") == ""
    assert await editor.places("declaration", MAIN, 30, "|largest") == "geometry.f90:40"
    assert await editor.places("typeDefinition", MAIN, 15, "|tile") == "geometry.f90:21"
    assert await editor.places("implementation", GEOMETRY, 62, "%|area") == "geometry.f90:49 geometry.f90:54"
    assert await editor.places("implementation", GEOMETRY, 6, "|shape") == "geometry.f90:13 geometry.f90:21"
    found = await editor.places("references", MAIN, 23, "|running", context={"includeDeclaration": True})
    assert found == "main.f90:9 main.f90:23 main.f90:30"
    found = await editor.places("references", GEOMETRY, 54, "|square_area", context={"includeDeclaration": False})
    assert found == "main.f90:30 geometry.f90:24 geometry.f90:56 geometry.f90:62"
    highlights = await editor.ask("documentHighlight", FIELD, 17, "|total")
    assert next(it.range.start.line + 1 for it in highlights if it.kind == types.DocumentHighlightKind.Write) == 17


@pytest.mark.parametrize(
    ("file", "line", "typed", "wanted", "unwanted"),
    [
        (MAIN, 22, "  x = rings(size(u))%", "radius label area describe shape", "side spare"),
        (MAIN, 21, "    x = figure%ra", "radius", "label"),
        (MAIN, 22, "  x = figure%", "label area", "radius"),
        (MAIN, 30, "    x = r", "radius running rings relax", "right"),
        (MAIN, 22, "  call ", "enlarge relax tally random_number", "grow largest radius sin"),
        (MAIN, 22, "  call enlarge(tile, & ! why\n    & li", "limit=", "label"),
        (MAIN, 10, "  type(", "circle square", "radius"),
        (MAIN, 2, "  use geo", "geometry", "kinds"),
        (MAIN, 2, "  use kinds, only: ", "dp pi", "real64"),
        ("src/comparison.f90", 5, "    best = c", "circles circle_area", "c"),
        (TALLY, 7, "      X = NC", "NCALLS", "KOUNT"),
    ],
)
async def test_completion(editor: Editor, file: str, line: int, typed: str, wanted: str, unwanted: str) -> None:
    labels = {item.label for item in (await editor.ask("completion", *editor.type_line(file, line, typed))).items}
    assert (set(wanted.split()) - labels, set(unwanted.split()) & labels) == (set(), set())


async def test_no_completion_in_comments_or_strings(editor: Editor) -> None:
    assert await editor.ask("completion", *editor.type_line(MAIN, 22, "  ! ra")) is None
    assert await editor.ask("completion", *editor.type_line(MAIN, 22, "  print *, 'ra")) is None


@pytest.mark.parametrize(
    ("typed", "label", "active"),
    [
        ("  call relax(u(1:2), ", "relax(u, source, total)", "source"),
        ("  call enlarge(tile, 2.0_dp, ", "grow_square(figure, factor, [limit])", "[limit]"),
        ("  call relax(total=u(", "relax(u, source, total)", "total"),
        ("  call figure%describe(", "describe(unit)", "unit"),
        ("  call fetch(", "fetch(out)", "out"),
        ("  figure = circle('a, b', ", "circle(label, radius)", "radius"),
        ("  spare = size(u, ", "size(array, [dim], [kind])", "[dim]"),
    ],
)
async def test_signature_help(editor: Editor, typed: str, label: str, active: str) -> None:
    answer = await editor.ask("signatureHelp", *editor.type_line(MAIN, 22, typed))
    signature = answer.signatures[answer.active_signature]
    start, end = signature.parameters[answer.active_parameter].label
    assert (signature.label, signature.label[start:end]) == (label, active)


async def test_a_generic_that_names_itself_has_no_signature(editor: Editor) -> None:
    text = "type t\ncontains\ngeneric :: g => g\nend type\ntype(t) x\ncall x%g(1)\nend\n"
    (editor.root / "circle.f90").write_text(text)
    assert await editor.ask("signatureHelp", "circle.f90", 6, "g(|") is None


async def test_symbols(editor: Editor) -> None:
    document = types.TextDocumentIdentifier(editor.open(GEOMETRY).uri)
    [module] = await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [it.name for it in module.children][:7] == [
        "shape",
        "circle",
        "square",
        "measure",
        "grow",
        "largest",
        "circle_area",
    ]
    assert [it.name for it in module.children[1].children] == ["radius", "area", "join", "operator(+)"]
    assert (module.children[6].range.start.line, module.children[6].range.end.line) == (48, 51)
    found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("grwsq"))
    assert [(it.name, it.container_name) for it in found] == [("grow_square", "geometry")]


async def test_hierarchies(editor: Editor) -> None:
    client = editor.client
    [item] = await editor.ask("prepareCallHierarchy", GEOMETRY, 49, "|circle_area")
    callers = await client.call_hierarchy_incoming_calls_async(types.CallHierarchyIncomingCallsParams(item))
    assert [call.from_.name for call in callers] == ["largest", "describe"]
    [item] = await editor.ask("prepareCallHierarchy", MAIN, 1, "|atlas")
    callees = await client.call_hierarchy_outgoing_calls_async(types.CallHierarchyOutgoingCallsParams(item))
    assert (
        " ".join(call.to.name for call in callees) == "grow_circle grow_square join describe reset tally relax report"
    )
    [item] = await editor.ask("prepareTypeHierarchy", MAIN, 8, "|square")
    [parent] = await client.type_hierarchy_supertypes_async(types.TypeHierarchySupertypesParams(item))
    children = await client.type_hierarchy_subtypes_async(types.TypeHierarchySubtypesParams(parent))
    assert (parent.name, [child.name for child in children]) == ("shape", ["circle", "square"])


async def test_renaming_leaves_the_same_program(editor: Editor) -> None:
    printed = editor.run_program()
    renames = [
        (GEOMETRY, 14, "|radius"),
        (GEOMETRY, 24, "|area"),
        (GEOMETRY, 50, "|self"),
        (GEOMETRY, 73, "|factor"),
        (GEOMETRY, 17, "|join"),
        (GEOMETRY, 34, "|grow"),
        (GEOMETRY, 41, "|circles"),
        (GEOMETRY, 40, "|largest"),
        (GEOMETRY, 2, "|geometry"),
        (MAIN, 14, "|enlarge"),
        (MAIN, 9, "|dp"),
        (MAIN, 18, "|figure"),
        (MAIN, 23, "|tally"),
        (FIELD, 5, "|steps"),
        (FIELD, 10, "|total"),
        (FIELD, 8, "|CELLS"),
        (TALLY, 6, "= |NCALLS"),
    ]
    for number, (file, line, snippet) in enumerate(renames):
        await editor.rename(file, line, snippet, f"renamed_{number}")
    assert editor.run_program() == printed
    assert "not the radius" in editor.open(GEOMETRY).source
    assert "radius = 2" in editor.open(MAIN).source
    assert "renamed_13 = renamed_13 + 1" in editor.open("include/limits.h").source
    assert [it.message for it in editor.client.messages] == [
        "`steps` was left where it has an error or is not compiled: field.F90:24"
    ]


@pytest.mark.parametrize(
    ("file", "line", "snippet", "name", "reason"),
    [
        (MAIN, 9, "|running", "spare", "already has a type"),
        (MAIN, 9, "|running", "2fast", "is not a name"),
        (GEOMETRY, 73, "|factor", "figure", "appears twice"),
        (FIELD, 10, "|total", "steps", "would mean something else"),
        (FIELD, 16, "|nint", "round", "not defined in this project"),
        (TALLY, 21, "|KOUNT", "count", "first letter"),
    ],
)
async def test_a_rename_that_would_break_is_refused(
    editor: Editor, file: str, line: int, snippet: str, name: str, reason: str
) -> None:
    with pytest.raises(JsonRpcException, match=reason):
        await editor.rename(file, line, snippet, name)
    assert await editor.places("definition", MAIN, 23, "|running") == "main.f90:9"


async def test_a_file_too_large_to_check_whole_at_each_key(editor: Editor) -> None:
    def errors(found: Sequence[types.Diagnostic]) -> list[int]:
        return sorted(it.range.start.line + 1 for it in found)

    body = "  x = x + 1 ! Enough text to make the file large.\n" * 6
    steps = "".join(f"subroutine step{n}(x)\n  real, intent(inout) :: x\n{body}end subroutine\n" for n in range(400))
    file, last = "large.f90", 3 + 400 * 9 + 2
    (editor.root / file).write_text(
        f"module large\nimplicit none\ncontains\n{steps}subroutine bad\n  y = 1\nend\nend\n"
    )
    await editor.diagnostics(file, lambda found: errors(found) == [last])
    cursor = editor.type_line(file, 6, "  call step39")
    assert {"step39", "step399"} <= {item.label for item in (await editor.ask("completion", *cursor)).items}
    assert errors(await editor.diagnostics(file, lambda found: len(found) == 2)) == [6, last + 1]
    editor.replace(file, 6, "step39", "step399(x)")
    assert await editor.places("definition", file, 6, "|step399") == f"large.f90:{4 + 399 * 9 + 1}"
    assert await editor.places("definition", file, 2000, "|x") == "large.f90:1995"
    await editor.diagnostics(file, lambda found: errors(found) == [last + 1])
    editor.replace(file, 4 + 399 * 9 + 2, "real", "logical")
    await editor.diagnostics(file, lambda found: 6 in errors(found))
