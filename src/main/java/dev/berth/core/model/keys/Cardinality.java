package dev.berth.core.model.keys;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule on how many pods of its own workload a pod shares a domain with. */
public sealed interface Cardinality {
  /** The one level that is not of the topology. */
  String NODE = "node";

  /**
   * Reads the text of the annotation.
   *
   * @throws IllegalArgumentException with what is wrong, and where
   */
  static Cardinality parse(String text) {
    return new CardinalityParser(text).parse();
  }

  boolean holds(Predicate<Term> isMet);

  /** At most how many pods can meet the rule, given how many can meet each term. */
  long mostPods(ToLongFunction<Term> mostOf);

  List<Term> terms();

  /** The terms without which the rule cannot hold. */
  default List<Term> requiredTerms() {
    return terms().stream().filter(term -> !holds(other -> !other.equals(term))).toList();
  }

  /** The workload's pods that have these labels, in one domain of this level. */
  record Count(String level, Map<String, String> labels) {
    public boolean includes(Map<String, String> podLabels) {
      return labels.isEmpty() || podLabels.entrySet().containsAll(labels.entrySet());
    }
  }

  /** Both bounds are inclusive, and the pod itself is counted. */
  record Term(Count count, int least, int most, String text) implements Cardinality {
    @Override
    public boolean holds(Predicate<Term> isMet) {
      return isMet.test(this);
    }

    @Override
    public long mostPods(ToLongFunction<Term> mostOf) {
      return mostOf.applyAsLong(this);
    }

    @Override
    public List<Term> terms() {
      return List.of(this);
    }

    // The text says it all, and a search compares terms for every member at every step.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Term term && text.equals(term.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** Rules joined by {@code and}. */
  record All(Cardinality left, Cardinality right) implements Cardinality {
    @Override
    public boolean holds(Predicate<Term> isMet) {
      return left.holds(isMet) && right.holds(isMet);
    }

    @Override
    public long mostPods(ToLongFunction<Term> mostOf) {
      return Math.min(left.mostPods(mostOf), right.mostPods(mostOf));
    }

    @Override
    public List<Term> terms() {
      return termsOf(left, right);
    }

    @Override
    public String toString() {
      return bracketed(left) + " and " + bracketed(right);
    }

    private static String bracketed(Cardinality part) {
      return part instanceof Any ? "(" + part + ")" : part.toString();
    }
  }

  /** Rules joined by {@code or}. */
  record Any(Cardinality left, Cardinality right) implements Cardinality {
    @Override
    public boolean holds(Predicate<Term> isMet) {
      return left.holds(isMet) || right.holds(isMet);
    }

    @Override
    public long mostPods(ToLongFunction<Term> mostOf) {
      return left.mostPods(mostOf) + right.mostPods(mostOf);
    }

    @Override
    public List<Term> terms() {
      return termsOf(left, right);
    }

    @Override
    public String toString() {
      return left + " or " + right;
    }
  }

  private static List<Term> termsOf(Cardinality left, Cardinality right) {
    return Stream.concat(left.terms().stream(), right.terms().stream()).toList();
  }
}
