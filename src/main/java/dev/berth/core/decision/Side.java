package dev.berth.core.decision;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The asker or one victim of an eviction, with its own figures and those of its queue. */
public record Side(
    Party party,
    boolean entitled,
    int priority,
    List<Figure> unit,
    List<Figure> queue,
    double excess) {
  public Side {
    unit = List.copyOf(unit);
    queue = List.copyOf(queue);
  }

  Step step(Step.Kind kind, Step.State state) {
    List<Figure> figures = new ArrayList<>(queue);
    figures.add(Figure.share("excess", excess));
    String diagnostic = party.kind() + (entitled ? ", entitled" : ", not entitled");
    return Step.of(kind, party.name(), state, diagnostic)
        .in(party.namespace())
        .withFigures(unit)
        .withChildren(
            List.of(
                Step.of(Step.Kind.QUEUE, party.queue(), Step.State.INFO, "").withFigures(figures)));
  }

  /** Why the rule lets this side evict the other. */
  String causeAgainst(Side victim, Reason rule) {
    if (rule == Reason.OVERRUN) {
      return rule.summary();
    }
    String figures =
        rule == Reason.PRIORITY
            ? priority + " against " + victim.priority
            : standing() + ", and " + victim.standing();
    return rule.summary() + ": " + figures;
  }

  /** Such as "queue lab used cpu=6 with a guarantee of cpu=4". */
  private String standing() {
    return "queue %s used %s with a guarantee of %s"
        .formatted(party.queue(), listed("usage"), listed("guarantee"));
  }

  private String listed(String name) {
    StringJoiner text = new StringJoiner(", ").setEmptyValue("nothing");
    queue.stream()
        .filter(figure -> figure.name().equals(name))
        .forEach(figure -> text.add(figure.resource() + "=" + figure.value()));
    return text.toString();
  }
}
