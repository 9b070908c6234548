package dev.berth.core.model;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Matches a node that meets any one term. With no terms it matches none. */
public record NodeSelector(List<Term> terms) {
  /**
   * Tests of a node's labels, and of its name ({@code matchFields}). An empty term matches none.
   */
  public record Term(LabelSelector labels, List<Requirement> name) {
    int size() {
      return labels.size() + name.size();
    }

    public boolean matches(NodeInfo node) {
      if (labels.requirements().isEmpty() && name.isEmpty()) {
        return false;
      }
      for (Requirement requirement : name) {
        if (!requirement.accepts(node.name())) {
          return false;
        }
      }
      return labels.matches(node.labels());
    }

    @Override
    public String toString() {
      return Stream.concat(labels.requirements().stream(), name.stream())
          .map(Requirement::toString)
          .collect(Collectors.joining(",", "{", "}"));
    }
  }

  public static NodeSelector of(LabelSelector labels) {
    return new NodeSelector(List.of(new Term(labels, List.of())));
  }

  public boolean matches(NodeInfo node) {
    for (Term term : terms) {
      if (term.matches(node)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return terms.stream().map(Term::toString).collect(Collectors.joining(" or "));
  }
}
