package dev.berth.cli.importing;

import picocli.CommandLine.Command;

@Command(
    name = "import",
    description = "Turn another scheduler's configuration into manifests. Nothing is applied.",
    subcommands = {KueueCommand.class, VolcanoCommand.class, YarnCommand.class, StormCommand.class})
public final class ImportCommand {}
