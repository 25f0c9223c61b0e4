"""`memory-tiered doctor`."""

import click

from memory_app.cli import common
from memory_app.findings import Finding
from memory_app.health import doctor
from memory_tiered.errors import ConfigError, StoreError


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Put right what is safe to.")
@common.dry_run_option
@common.json_option
def command(fix: bool, dry_run: bool, as_json: bool) -> None:
    """Check the store, the schedule and the agents. Exits 1 if something is wrong."""
    common.speak()
    findings = _examine(to_fix=fix and not dry_run)
    if fix and not dry_run:
        for finding in findings:
            if finding.fix:
                finding.fix()
        before, findings = findings, _examine()
        for problem in {each.problem for each in before} - {each.problem for each in findings}:
            common.warn(f"Fixed: {problem}")
    if as_json:
        common.print_json(
            [{"subject": f.subject, "problem": f.problem, "remedy": f.remedy, "fixable": bool(f.fix)} for f in findings]
        )
    else:
        lines = (f"! {common.ours(f.problem)}\n  {common.ours(f.remedy)}".rstrip() for f in findings)
        common.say("\n".join(lines) or common.ours("Nothing is wrong."))
    if findings:
        raise click.exceptions.Exit(1)


def _examine(*, to_fix: bool = False) -> list[Finding]:
    try:
        return doctor.examine(common.open_store() if to_fix else common.read_store())
    except ConfigError as error:
        return [Finding("config", str(error), "No night runs until that is put right.")]
    except StoreError as error:
        config = common.config()
        return [doctor.about_store(config, str(error)) if config.db.exists() else Finding("store", str(error), "")]
