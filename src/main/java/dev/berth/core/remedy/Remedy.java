package dev.berth.core.remedy;

import dev.berth.core.decision.Advice;
import dev.berth.core.model.keys.Durations;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What would start a waiting pod, if no other pod came or ended meanwhile.
 *
 * @param byItself how long it takes with no change; null if it does not start within the hour
 * @param options each starts it, and sooner than that
 * @param mayStartAsPodsEnd whether it waits for something that running pods use
 */
public record Remedy(@Nullable Duration byItself, List<Option> options, boolean mayStartAsPodsEnd) {
  private static final Duration WORTH_TELLING = Duration.ofMinutes(1);

  /** Changes that start it when all are made, in this order. */
  public record Option(
      List<String> steps, List<String> commands, List<Edits> edits, Duration startsAfter) {
    private boolean departsFromATemplate() {
      return !commands.isEmpty() && edits.stream().anyMatch(Edits::departFromATemplate);
    }

    private String text() {
      return steps.size() == 1
          ? steps.get(0)
          : IntStream.range(0, steps.size())
              .mapToObj(i -> "(%d) %s".formatted(i + 1, steps.get(i)))
              .collect(Collectors.joining("; ", "do these in order: ", ""));
    }
  }

  /** {@code hint} stands in if nothing was found. */
  public Advice adviceOr(String hint) {
    if (byItself == null && options.isEmpty()) {
      return Advice.unchecked("No change that Berth tried would start it. " + hint);
    }
    StringJoiner text = new StringJoiner(" ");
    if (byItself != null) {
      text.add(
          byItself.toSeconds() < 5
              ? "Wait a moment."
              : "Wait: it should start within " + Durations.format(roundedUp(byItself)) + ".");
    } else if (options.stream().allMatch(option -> option.steps().size() > 1)) {
      text.add("No single change would do.");
    }
    for (int i = 0; i < options.size(); i++) {
      Duration time = options.get(i).startsAfter();
      String order =
          options.get(i).text()
              + (time.compareTo(WORTH_TELLING) < 0
                  ? "."
                  : ", and it starts within " + Durations.format(roundedUp(time)) + ".");
      text.add(
          i > 0
              ? "Or " + order
              : byItself != null
                  ? "To start it sooner, " + order
                  : Character.toUpperCase(order.charAt(0)) + order.substring(1));
      if (options.get(i).departsFromATemplate()) {
        text.add("Change the pod template too.");
      }
    }
    if (byItself == null && mayStartAsPodsEnd) {
      text.add("It may also start as running pods end.");
    }
    return new Advice(text.toString(), commandsOf(0), commandsOf(1), true);
  }

  private List<String> commandsOf(int option) {
    return option < options.size() ? options.get(option).commands() : List.of();
  }

  private static Duration roundedUp(Duration time) {
    long step = time.toSeconds() < 60 ? 10 : 60;
    return Duration.ofSeconds((time.toSeconds() / step + 1) * step);
  }
}
