package dev.berth.core.decision;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry in the tree of a decision. What belongs to another namespace is named only by a step's
 * own name and namespace, never in a diagnostic, so that it can be hidden from a tenant.
 *
 * @param namespace set if the name is that of something in a namespace
 * @param count how many nodes or pods the step stands for; 0 if it stands for none
 * @param nodes the names of the first few of those nodes
 */
public record Step(
    Kind kind,
    String name,
    @Nullable String namespace,
    State state,
    String diagnostic,
    List<Figure> figures,
    int count,
    List<String> nodes,
    List<Step> children) {
  /** The most nodes, pods or the like that one step names. */
  public static final int SAMPLE = 5;

  /** What a step is about. */
  public enum Kind {
    QUEUE("queue"),
    WORKLOAD("workload"),
    REQUEST("request"),
    /** Nodes that share a cause. */
    NODES("nodes"),
    NODE("node"),
    /** A rack, a host or another domain. */
    DOMAIN("domain"),
    /** Another partition that it may fall back to. */
    PARTITION("partition"),
    /** What made one domain or node the choice. */
    KEY("key"),
    /** A queue's maximum, or another bound that was reached. */
    LIMIT("limit"),
    /** What ranks ahead. */
    AHEAD("ahead"),
    GANG("gang"),
    POD("pod"),
    /** Running pods that one thing protects from eviction. */
    PODS("pods"),
    EVICTION("eviction"),
    ASKER("asker"),
    VICTIM("victim"),
    BUDGET("budget"),
    /** Something to correct in the pod itself. */
    PROBLEM("problem");

    private final String publicName;

    Kind(String publicName) {
      this.publicName = publicName;
    }

    public String publicName() {
      return publicName;
    }
  }

  /** What became of it. */
  public enum State {
    /** It was no obstacle, and the decision went on below it. */
    ACCEPTED("Accepted"),
    PLACED("Placed"),
    WAITING("Waiting"),
    /** It is an obstacle. */
    REJECTED("Rejected"),
    /** It was passed over. */
    SKIPPED("Skipped"),
    EVICTED("Evicted"),
    INFO("Info");

    private final String publicName;

    State(String publicName) {
      this.publicName = publicName;
    }

    public String publicName() {
      return publicName;
    }
  }

  public Step {
    name = Text.clip(name);
    diagnostic = Text.clip(diagnostic);
    figures = List.copyOf(figures);
    nodes = List.copyOf(nodes.size() > SAMPLE ? nodes.subList(0, SAMPLE) : nodes);
    children = List.copyOf(children);
  }

  public static Step of(Kind kind, String name, State state, String diagnostic) {
    return new Step(kind, name, null, state, diagnostic, List.of(), 0, List.of(), List.of());
  }

  /** The rule of an eviction, with those it concerns below it. */
  public static Step ofEviction(Reason rule, State state, List<Step> sides) {
    return of(Kind.EVICTION, rule.publicName(), state, rule.summary()).withChildren(sides);
  }

  public Step in(String itsNamespace) {
    return new Step(kind, name, itsNamespace, state, diagnostic, figures, count, nodes, children);
  }

  public Step withFigures(List<Figure> numbers) {
    return new Step(kind, name, namespace, state, diagnostic, numbers, count, nodes, children);
  }

  public Step covering(int howMany, List<String> firstNodes) {
    return new Step(
        kind, name, namespace, state, diagnostic, figures, howMany, firstNodes, children);
  }

  public Step withChildren(List<Step> steps) {
    return new Step(kind, name, namespace, state, diagnostic, figures, count, nodes, steps);
  }

  /** This step and all below it, parents first. */
  public Stream<Step> walk() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(Step::walk));
  }
}
