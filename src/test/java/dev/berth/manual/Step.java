package dev.berth.manual;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One shell command of a page, with the output that the page shows. In a {@code console} block a
 * command follows "$ ". An {@code sh} block has only commands, and runs as one script.
 */
record Step(String command, List<String> shown) {
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?!\\$ ).*\n)*)");
  private static final Pattern LOOKS =
      Pattern.compile("kubectl (get|events|describe) .*|(kubectl )?berth .*", Pattern.DOTALL);

  static List<Step> of(Page.Block block) {
    return switch (block.language()) {
      case "sh" -> List.of(new Step(block.text(), List.of()));
      case "console" ->
          COMMAND
              .matcher(block.text())
              .results()
              .map(step -> new Step(step.group(1), step.group(2).lines().toList()))
              .toList();
      default -> List.of();
    };
  }

  /** Whether it changes nothing, and so can be repeated until the cluster has caught up. */
  boolean onlyLooks() {
    return LOOKS.matcher(command).matches();
  }

  /**
   * The lines that the page shows and the output lacks. Order, spacing, ages, times, the choice
   * among the equal racks and the random ends of pods' names do not count, and "..." stands for any
   * text.
   */
  List<String> missingFrom(String output) {
    List<String> unclaimed = new ArrayList<>(output.lines().map(Step::essence).toList());
    List<String> missing = new ArrayList<>();
    for (String line : shown) {
      if (line.isBlank() || line.strip().equals("...")) {
        continue;
      }
      String pattern =
          Arrays.stream(essence(line).split(" ?\\.\\.\\. ?", -1))
              .map(Pattern::quote)
              .collect(joining(".*"));
      unclaimed.stream()
          .filter(candidate -> candidate.matches(pattern))
          .findFirst()
          .ifPresentOrElse(unclaimed::remove, () -> missing.add(line));
    }
    return missing;
  }

  private static String essence(String line) {
    return line.strip()
        .replaceAll("\\s+", " ")
        .replaceAll("(-[bcdfghjklmnpqrstvwxz24-9]{5,10})+\\b", "-RANDOM")
        .replaceAll("rack-\\d", "RACK")
        .replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z", "TIME")
        .replaceAll("\\b(\\d+m)?\\d+[sm]\\b", "AGE");
  }
}
