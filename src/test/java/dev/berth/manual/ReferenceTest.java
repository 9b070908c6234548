package dev.berth.manual;

import static dev.berth.manual.Generated.code;
import static dev.berth.manual.Generated.codes;
import static dev.berth.manual.Generated.plain;
import static dev.berth.manual.Generated.table;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.berth.cli.Berth;
import dev.berth.cli.client.ServiceOptions;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Each test writes a page's tables from their source, and compares them with the page. */
class ReferenceTest {
  /** Kubernetes' own shapes, and copies of other fields. */
  private static final Set<String> NOT_OPENED =
      Set.of("appliedSpec", "conditions", "namespaceSelector", "nodeSelector", "summary");

  private static final Pattern VALUE = Pattern.compile("( *)(\\w+): ?(.*)");
  private static final Pattern REASON_ROW =
      Pattern.compile("(?m)^\\| `(\\w+)` \\| .+ \\| (.+) \\|$");

  @Test
  void fieldsFollowTheCrds() throws IOException {
    StringBuilder text = new StringBuilder();
    for (String plural : List.of("queues", "schedulingpolicies", "partitions", "reservations")) {
      Path file = Path.of("helm/berth/crds", plural + ".berth.dev-v1.yml");
      JsonNode crd = new YAMLMapper().readTree(file.toFile()).get("spec");
      JsonNode schema = crd.at("/versions/0/schema/openAPIV3Schema");
      text.append(
          "## %s\n\n%s Short name: `%s`.\n\n"
              .formatted(
                  crd.at("/names/kind").asText(),
                  schema.get("description").asText(),
                  crd.at("/names/shortNames/0").asText()));
      for (String part : List.of("spec", "status")) {
        List<List<String>> rows = new ArrayList<>();
        addFields("", schema.at("/properties/" + part), rows);
        text.append(table(List.of("Field of `" + part + "`", "Type", "Meaning"), rows));
      }
    }
    Generated.check("resources.md", text.toString());
  }

  private static void addFields(String prefix, JsonNode object, List<List<String>> rows) {
    object
        .path("properties")
        .forEachEntry(
            (name, field) -> {
              String meaning = plain(field.path("description").asText());
              rows.add(List.of(code(prefix + name), typeOf(field), meaning));
              if (!NOT_OPENED.contains(name)) {
                addFields(prefix + name + ".", field, rows);
                addFields(prefix + name + "[].", field.path("items"), rows);
              }
            });
  }

  private static String typeOf(JsonNode field) {
    if (field.has("enum")) {
      return codes(field.get("enum").valueStream().map(JsonNode::asText));
    }
    return field.has("additionalProperties")
        ? "map"
        : field.path("type").asText().replace("array", "list");
  }

  /** A value is described by the comment above it. A list in block style is one value. */
  @Test
  void chartValuesFollowTheirComments() throws IOException {
    Path file = Path.of("helm/berth/values.yaml");
    JsonNode values = new YAMLMapper().readTree(file.toFile());
    List<List<String>> rows = new ArrayList<>();
    List<String> path = new ArrayList<>();
    List<String> comment = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      Matcher entry = VALUE.matcher(line);
      if (line.strip().startsWith("# ")) {
        comment.add(line.strip().substring(2));
      } else if (entry.matches()) {
        path.subList(entry.group(1).length() / 2, path.size()).clear();
        path.add(entry.group(2));
        JsonNode value = values.at("/" + String.join("/", path));
        String shown =
            value.isArray() && entry.group(3).isEmpty() ? value.toString() : entry.group(3);
        if (!shown.isEmpty() || !comment.isEmpty()) {
          String meaning =
              plain(String.join(" ", comment)).replaceAll("docs/(\\S+\\.md)", "[$1](../$1)");
          rows.add(List.of(code(String.join(".", path)), code(shown), meaning));
        }
        comment.clear();
      }
    }
    Generated.check("chart-values.md", table(List.of("Value", "Default", "Meaning"), rows));
  }

  @Test
  void commandsFollowTheirHelp() throws IOException {
    CommandSpec shared = CommandSpec.forAnnotatedObject(new ServiceOptions());
    StringBuilder text = new StringBuilder();
    addCommands(Berth.commandLine(), shared, text);
    text.append("## Connection options\n\n").append(argumentsOf(shared.options().stream()));
    Generated.check("commands.md", text.toString());
  }

  private static void addCommands(CommandLine parent, CommandSpec shared, StringBuilder text) {
    for (CommandLine child : parent.getSubcommands().values().stream().distinct().toList()) {
      CommandSpec command = child.getCommandSpec();
      if (command.usageMessage().hidden()) {
        continue;
      }
      boolean connects = command.optionsMap().keySet().containsAll(shared.optionsMap().keySet());
      Stream<OptionSpec> own =
          command.options().stream()
              .filter(option -> !option.hidden() && !option.usageHelp() && !option.versionHelp())
              .filter(option -> !connects || shared.findOption(option.longestName()) == null);
      text.append(
          "## %s\n\n%s%s\n\n%s"
              .formatted(
                  command.qualifiedName(),
                  sentences(command.usageMessage().description()),
                  connects ? " Takes [the connection options](#connection-options)." : "",
                  argumentsOf(Stream.concat(command.positionalParameters().stream(), own))));
      addCommands(child, shared, text);
    }
  }

  private static String argumentsOf(Stream<? extends ArgSpec> arguments) {
    List<List<String>> rows =
        arguments.map(it -> List.of(code(synopsisOf(it)), sentences(it.description()))).toList();
    return rows.isEmpty() ? "" : table(List.of("Argument", "Meaning"), rows);
  }

  private static String synopsisOf(ArgSpec argument) {
    if (argument instanceof OptionSpec option) {
      return String.join(", ", option.names())
          + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
    }
    return argument.required() ? argument.paramLabel() : "[" + argument.paramLabel() + "]";
  }

  /** Help texts are format strings. */
  private static String sentences(String[] lines) {
    return plain(String.join(" ", lines).replace("%%", "%").replace("%n", " "));
  }

  /** The last column is written on the page itself, and is kept. */
  @Test
  void reasonsFollowTheirEnum() throws IOException {
    Map<String, String> notes =
        REASON_ROW
            .matcher(Generated.page("reasons.md").text())
            .results()
            .collect(toMap(row -> row.group(1), row -> row.group(2)));
    Set<Reason> left = EnumSet.allOf(Reason.class);
    String text =
        reasons(
                "It could not start even on an empty cluster",
                "What helps",
                EnumSet.range(Reason.INVALID_ANNOTATION, Reason.ABOVE_MAXIMUM),
                left,
                notes)
            + reasons("It waits its turn", "What helps", Outcome.WAITING.reasons(), left, notes)
            + reasons("It was evicted", "More", Outcome.EVICTED.reasons(), left, notes)
            + reasons("Warnings", "What helps", Outcome.WARNED.reasons(), left, notes)
            + reasons("It is starting, or has started", "More", EnumSet.copyOf(left), left, notes);
    Generated.check("reasons.md", text);
  }

  /** Lists those of {@code group} that are still {@code left}, and takes them from there. */
  private static String reasons(
      String title,
      String column,
      Collection<Reason> group,
      Set<Reason> left,
      Map<String, String> notes) {
    List<List<String>> rows =
        group.stream()
            .filter(left::contains)
            .map(
                it ->
                    List.of(
                        code(it.publicName()),
                        plain(it.summary()),
                        notes.getOrDefault(it.publicName(), "")))
            .toList();
    left.removeAll(group);
    return "## " + title + "\n\n" + table(List.of("Reason", "Berth says", column), rows);
  }
}
