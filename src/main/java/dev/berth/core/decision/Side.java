package dev.berth.core.decision;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The asker or one victim of an eviction, with its own figures and those of its queue and its
 * ancestors, nearest first.
 */
public record Side(
    Party party,
    boolean entitled,
    int priority,
    List<Figure> unit,
    List<Figure> queue,
    double excess,
    List<Branch> ancestors) {
  /** A queue of the tree, with its figures. */
  public record Branch(String name, List<Figure> figures, double excess) {
    public Branch {
      figures = List.copyOf(figures);
    }

    private Step step(String diagnostic) {
      List<Figure> all = new ArrayList<>(figures);
      all.add(Figure.share("excess", excess));
      return Step.of(Step.Kind.QUEUE, name, Step.State.INFO, diagnostic).withFigures(all);
    }

    /** Such as "queue lab used cpu=6 with a guarantee of cpu=4". */
    private String standing() {
      return "queue %s used %s with a guarantee of %s"
          .formatted(name, listed("usage"), listed("guarantee"));
    }

    private String listed(String kind) {
      StringJoiner text = new StringJoiner(", ").setEmptyValue("nothing");
      figures.stream()
          .filter(figure -> figure.name().equals(kind))
          .forEach(figure -> text.add(figure.resource() + "=" + figure.value()));
      return text.toString();
    }
  }

  public Side {
    ancestors = List.copyOf(ancestors);
    unit = List.copyOf(unit);
    queue = List.copyOf(queue);
  }

  Step step(Step.Kind kind, Step.State state) {
    List<Step> queues = new ArrayList<>(List.of(leaf().step("")));
    ancestors.forEach(ancestor -> queues.add(ancestor.step("above " + party.queue())));
    String diagnostic = party.kind() + (entitled ? ", entitled" : ", not entitled");
    return Step.of(kind, party.name(), state, diagnostic)
        .in(party.namespace())
        .withFigures(unit)
        .withChildren(queues);
  }

  /** Why the rule lets this side evict the other. */
  String causeAgainst(Side victim, Reason rule) {
    if (rule == Reason.OVERRUN || rule == Reason.MOVE || rule == Reason.GUEST) {
      return rule.summary();
    }
    String figures =
        rule == Reason.PRIORITY
            ? priority + " against " + victim.priority
            : judged(victim, rule).standing() + ", and " + victim.judged(this, rule).standing();
    return rule.summary() + ": " + figures;
  }

  /** Borrowers are compared by their branches under the ancestor that they share. */
  private Branch judged(Side other, Reason rule) {
    Branch highest = leaf();
    for (Branch ancestor : ancestors) {
      if (rule == Reason.FAIR_SHARE
          && other.ancestors.stream().noneMatch(its -> its.name().equals(ancestor.name()))) {
        highest = ancestor;
      }
    }
    return highest;
  }

  private Branch leaf() {
    return new Branch(party.queue(), queue, excess);
  }
}
