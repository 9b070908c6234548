package dev.berth.cli.query;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.decision.Advice;
import dev.berth.web.wire.DecisionItem;
import dev.berth.web.wire.TreeStep;
import dev.berth.web.wire.Why;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Prints the cause in one line, what would change the outcome, when it should start, and the
 * detail.
 */
record Explanation(PrintWriter out) {
  private static final String INDENT = "  ";

  void print(Why why) {
    lead(
        why.cause(),
        new Advice(
            Objects.toString(why.remedy(), ""),
            why.commands(),
            why.otherCommands(),
            why.remedyChecked()));
    if (why.expectedStartNote() != null) {
      line(StartText.line(why.expectedStart(), why.expectedStartNote()));
    }
    if (!why.summary().equals(why.cause())) {
      out.println();
      line(why.summary());
    }
    if (why.reason() != null || why.tree() != null) {
      heading(why.namespace(), why.pod(), why.state(), why.reason(), "");
    }
    step(why.tree(), INDENT);
    if (!why.decisions().isEmpty()) {
      out.println();
      new Table<DecisionItem>()
          .column("DECISION", DecisionItem::id)
          .column("AGE", it -> Text.age(it.at()))
          .column("OUTCOME", DecisionItem::outcome)
          .column("REASON", DecisionItem::reason)
          .column("NODE", DecisionItem::node)
          .column("COUNTERPART", DecisionItem::counterpart)
          .print(why.decisions(), out);
    }
  }

  void print(DecisionItem decision) {
    lead(decision.message(), Advice.unchecked(Objects.toString(decision.remedy(), "")));
    heading(
        decision.namespace(),
        decision.pod(),
        decision.outcome(),
        decision.reason(),
        " at " + decision.at());
    step(decision.tree(), INDENT);
  }

  private void lead(String sentence, Advice advice) {
    line(sentence);
    if (!advice.text().isEmpty()) {
      line(advice.line());
    }
    advice.commands().forEach(command -> line(INDENT + command));
    if (!advice.otherCommands().isEmpty()) {
      // A comment, so that pasting all the lines does one thing.
      line(INDENT + "# For the second option: " + String.join(" && ", advice.otherCommands()));
    }
  }

  private void heading(
      String namespace, String pod, String state, @Nullable String reason, String when) {
    out.println();
    line(
        "%s/%s: %s%s%s"
            .formatted(namespace, pod, state, reason == null ? "" : " (" + reason + ")", when));
  }

  private void step(@Nullable TreeStep step, String indent) {
    if (step == null) {
      return;
    }
    String name = step.namespace() == null ? step.name() : step.namespace() + "/" + step.name();
    line(
        indent
            + ("- " + step.kind() + " " + name).strip()
            + (step.state().equals("Info") ? "" : " [" + step.state() + "]")
            + (step.diagnostic().isEmpty() ? "" : ": " + step.diagnostic()));
    String detail = indent + INDENT + INDENT;
    step.figures().stream()
        .collect(
            groupingBy(
                figure -> Objects.toString(figure.resource(), ""),
                LinkedHashMap::new,
                mapping(figure -> words(figure.name()) + " " + figure.value(), joining(", "))))
        .forEach(
            (resource, values) ->
                line(detail + (resource.isEmpty() ? "" : resource + ": ") + values));
    if (!step.nodes().isEmpty()) {
      int more = step.count() - step.nodes().size();
      line(
          detail
              + "on "
              + String.join(", ", step.nodes())
              + (more > 0 ? " and " + more + " more" : ""));
    }
    step.children().forEach(child -> step(child, indent + INDENT));
  }

  private static String words(String camelCase) {
    return camelCase.replaceAll("(?=\\p{Upper})", " ").toLowerCase(Locale.ROOT);
  }

  private void line(String text) {
    out.println(Text.printable(text));
  }
}
