"""A tree as dbt models, written into a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from sqldecomp.errors import InputError, refuse_unknown_options, unknown
from sqldecomp.files import PathLike
from sqldecomp.publish.dbt import incremental, ownership, properties, security
from sqldecomp.publish.dbt.checks.facts import fact_macros, fact_tests
from sqldecomp.publish.dbt.checks.partition import partition_test
from sqldecomp.publish.dbt.models import model_files
from sqldecomp.publish.dbt.origin import given_origin, guessed_origin
from sqldecomp.publish.dbt.plan import Materialization, ModelPlan, model_names
from sqldecomp.publish.dbt.project import PROJECT_FILE, Project, SourceTable
from sqldecomp.publish.figures import counted_rows
from sqldecomp.publish.models.options import ModelOptions, Options, Request
from sqldecomp.publish.source_tables import tables_of
from sqldecomp.publish.tree import UserTree, as_tree
from sqldecomp.publish.views import policies
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.json_paths import bound_late
from sqldecomp.sqlgen.spelling import carried, with_document_types


@dataclass(frozen=True)
class DbtModel:
    name: str
    node: str | None
    """The node's name, or None for the model that labels every row."""
    rows: int | None
    """Its rows when the tree was grown. A child's were not counted."""
    array: str | None = None
    """For a child model: the node's column whose items are its rows."""


@dataclass(frozen=True)
class DbtChanges:
    models: list[DbtModel]
    tests: list[str]
    written: list[Path]
    unchanged: list[Path]
    removed: list[Path]
    notes: list[str]


class DbtOptions(ModelOptions, total=False):
    source: str | None
    ref: str | None
    declare_source: bool | None
    source_schema: str | None
    dialect: str | None
    document_type: str | None
    materialized: str | None
    labels_only: bool | None
    lookback: str | None
    column_tests: bool | None


def dbt(
    tree: UserTree | PathLike,
    directory: PathLike,
    *,
    settings: PathLike | None = None,
    save: bool = False,
    **options: Unpack[DbtOptions],
) -> DbtChanges:
    """Write a model for each node and one that labels every row, with their YAML and tests.

    `directory` is a folder among a dbt project's models, or the project's own. An option that
    is not given comes from the `settings`, which by default lie beside the tree's file.
    """
    refuse_unknown_options(options, DbtOptions.__annotations__)
    request = Request.of(tree, settings, save, **options)
    _check_options(request.options)
    changes = _write(as_tree(tree), Path(directory).resolve(), request.options)
    changes.notes.extend(request.save())
    return changes


def _check_options(options: Options) -> None:
    if options.materialized is not None and options.materialized not in list(Materialization):
        raise unknown("materialization", options.materialized, [m.value for m in Materialization])
    if options.materialized == Materialization.INCREMENTAL and options.loaded_at is None:
        raise InputError("incremental models need to know which rows are new; add --loaded-at COL")
    if options.lookback is not None and options.loaded_at is None:
        raise InputError("--lookback is measured on a column; add --loaded-at COL")
    if options.is_narrow and options.labels_only:
        raise InputError("--labels-only writes no leaf for --narrow to change; choose one")
    if options.source_schema is not None and not options.declare_source:
        raise InputError("--source-schema belongs to a declaration; add --declare-source")
    if options.declare_source and options.ref is not None:
        raise InputError("--declare-source and --ref exclude each other; choose one")


def _write(tree: UserTree, directory: Path, options: Options) -> DbtChanges:
    given = given_origin(tree.source, options.source, options.ref)
    declare_source = options.declare_source
    target = get_dialect(options.dialect or tree.source.dialect)
    grown_on, tree = tree.source, carried(tree, target)
    tree = with_document_types(tree, options.document_type, target)
    names = model_names(tree, target, options)

    project = Project.around(directory)
    folder = project.model_folder(directory, names.prefix)
    owned = ownership.owned_files({folder, project.test_folder, project.macro_folder}, names.prefix)
    declared = project.sources()
    sources = [table for table in declared if table.file not in owned]
    referable = [path for path in project.referable() if path not in owned]
    ephemeral = options.materialized == Materialization.EPHEMERAL
    plan = ModelPlan(
        tree=tree,
        # An ephemeral model is pasted into its readers, and runs under their settings.
        dialect=bound_late(target) if ephemeral else target,
        names=names,
        options=options,
        columns=tree.source.columns,
        origin=given or guessed_origin(grown_on, sources, [] if declare_source else referable),
    )
    tables = tables_of(grown_on)
    ownership.refuse_other_tables(owned, plan, tables, given is not None, declared)
    plan.check_settings()
    _check_names_are_free(plan, sources, referable)

    tests = partition_test(plan) | fact_tests(plan)
    texts, macros = model_files(plan)
    bodies = {folder / f"{name}.sql": text for name, text in texts.items()}
    bodies |= {folder / name: text for name, text in properties.model_properties(plan).items()}
    bodies |= {project.test_folder / f"{name}.sql": text for name, text in tests.items()}
    if macros := [
        *macros,
        *security.macros(plan, texts.values()),
        *incremental.macros(plan),
        *fact_macros(plan),
    ]:
        bodies[project.macro_folder / f"{names.shared('macros')}.sql"] = "\n".join(macros)
    notes = [f"The models read {plan.origin.call}, in {target.title}'s SQL."]
    if not project.exists:
        notes.append(f"{project.root} has no {PROJECT_FILE}, so dbt's default folders were used.")
    if declare_source or (given is None and _needs_declaring(plan, project, sources)):
        schema = _schema_to_declare(plan, sources, options.source_schema)
        bodies[folder / f"_{names.shared('sources')}.yml"] = properties.source_properties(
            plan, schema
        )
        notes.append(f"The source is declared in the schema {schema}.")
    else:
        notes += _missing_origin(plan, sources, referable)
    notes += [*plan.notes, *incremental.notes(plan)]
    if ephemeral:
        notes += plan.unread_late(target)
    if tree.estimated:
        notes.append("The tree is estimated, so its facts are not tested.")
    notes += policies.warning(target)
    notes += counted_rows(tree.source)

    changes = ownership.replace_files(bodies, owned, names.prefix, tables)
    if any(path.parent == folder and path.suffix == ".sql" for path in changes.removed):
        notes.append("dbt leaves the views and tables of removed models; drop them yourself.")
    models = [DbtModel(names.nodes[node], node.name, node.rows) for node in plan.nodes]
    models += [
        DbtModel(name, n.name, None, array.name) for name, (n, array) in plan.children.items()
    ]
    models.append(DbtModel(names.labels, None, tree.rows))
    return DbtChanges(models, list(tests), **vars(changes), notes=notes)


def _check_names_are_free(
    plan: ModelPlan, sources: Sequence[SourceTable], referable: Sequence[Path]
) -> None:
    """A model's name is the whole project's, and dbt replaces any table that has it."""
    wanted = {name.casefold() for name in plan.models}
    for path in referable:
        if path.stem.casefold() in wanted:
            raise InputError(
                f"{path} is in the way: the name {path.stem} is needed for a model; "
                "move it out of the project, or choose another --prefix"
            )
    declared = plan.origin.declaration(sources)
    table = declared.identifier if declared else plan.origin.name
    if table.casefold() in wanted:
        raise InputError(f"a model would replace {table}, which it reads; choose another --prefix")


def _needs_declaring(plan: ModelPlan, project: Project, sources: Sequence[SourceTable]) -> bool:
    """Tell whether typed models would read a source that nothing in the project can declare."""
    undeclared = plan.origin.source is not None and not plan.origin.declaration(sources)
    typed = any(layout.keys for layout in plan.layouts.values())
    schema = plan.tree.source.schema or plan.dialect.default_schema
    return typed and undeclared and bool(schema) and not project.has_packages


def _schema_to_declare(plan: ModelPlan, sources: Sequence[SourceTable], given: str | None) -> str:
    if declared := plan.origin.declaration(sources):
        raise InputError(
            f"{declared.file} declares {plan.origin.call} already, and a second declaration "
            "would break the project; leave out --declare-source"
        )
    siblings = (table.schema for table in sources if table.source == plan.origin.source)
    # A tree names no schema for a table that was found in the default one.
    schema = given or plan.tree.source.schema or next(siblings, plan.dialect.default_schema)
    if schema is None or (given is None and "{" in schema):
        raise InputError("the tree does not say which schema holds the table; add --source-schema")
    return schema if schema == plan.tree.source.schema else plan.dialect.stored(schema)


def _missing_origin(
    plan: ModelPlan, sources: Sequence[SourceTable], referable: Sequence[Path]
) -> list[str]:
    """Only a note, since a package may hold it."""
    origin = plan.origin
    if origin.source is None:
        known = any(path.stem == origin.name for path in referable)
        return [] if known else [f"No model {origin.name} was found in the project; check --ref."]
    if origin.declaration(sources):
        return []
    return ["The project does not declare that source; use --source, --ref or --declare-source."]
