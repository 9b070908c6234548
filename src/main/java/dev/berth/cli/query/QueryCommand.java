package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.ServiceOptions;
import dev.berth.cli.text.OutputOptions;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.lookup.Subject;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Fetches one answer, and prints it as JSON or for people. */
abstract class QueryCommand implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin OutputOptions output;
  @Mixin ServiceOptions service;

  abstract JsonNode fetch();

  abstract void print(JsonNode answer, PrintWriter out);

  /** Runs once the answer is printed, and gives the exit code. */
  int conclude(JsonNode answer) {
    return ExitCode.OK;
  }

  @Override
  public final Integer call() {
    JsonNode answer = fetch();
    PrintWriter out = command.commandLine().getOut();
    if (output.isJson()) {
      OutputOptions.printJson(answer, out);
    } else {
      print(answer, out);
    }
    out.flush();
    return conclude(answer);
  }

  final <T> void printList(JsonNode list, Class<T> type, Table<T> table, String ifEmpty) {
    List<T> items = Json.items(list, type);
    if (items.isEmpty()) {
      note(ifEmpty);
    } else {
      table.print(items, command.commandLine().getOut());
    }
  }

  /** On standard error, so that a pipe gets data alone. */
  final void note(String text) {
    command.commandLine().getErr().println(Text.printableLines(text));
  }

  /** Says nothing if there is no problem. */
  final void noteInvalid(String object, @Nullable String problem, boolean earlierSpecStays) {
    if (problem != null) {
      note(
          "Warning: %s is invalid: %s%s"
              .formatted(
                  object, problem, earlierSpecStays ? ". Its last valid spec stays in force" : ""));
    }
  }

  /** The readings of a pod's or workload's name. One that has none is wrong usage. */
  final List<Subject> readings(String typed, String namespace) {
    try {
      return Subject.readings(typed, namespace);
    } catch (IllegalArgumentException noName) {
      throw new ParameterException(command.commandLine(), noName.getMessage(), noName);
    }
  }

  final void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(command.commandLine(), Text.printable(message));
    }
  }
}
