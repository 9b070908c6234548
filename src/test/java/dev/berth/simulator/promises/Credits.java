package dev.berth.simulator.promises;

import dev.berth.core.history.PastUsage;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.simulator.cluster.Facts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The order History as the manual has it, walked forward through time. */
final class Credits {
  private final Facts facts;
  private final Shares shares;
  private final double halfLife;
  private final Map<String, Double> credits = new HashMap<>();

  Credits(Facts facts, Shares shares) {
    this.facts = facts;
    this.shares = shares;
    halfLife = facts.policy().history().halfLife().toSeconds() / 3_600.0;
  }

  /** Of a queue that is lent this share of its partition. The lowest goes first. */
  double score(String queue, double lent) {
    if (!credits.containsKey(queue)) {
      compare(siblingsOf(queue));
    }
    double score =
        lent * halfLife / 10 / weightOf(queue) - Objects.requireNonNull(credits.get(queue));
    return (double) Math.round(score * 1e7);
  }

  double weightOf(String queue) {
    double own = guaranteed(queue);
    return own == 0
        ? 1
        : own
            / siblingsOf(queue).stream()
                .mapToDouble(this::guaranteed)
                .filter(it -> it > 0)
                .min()
                .orElseThrow();
  }

  boolean hasHadItsTurn(Unit unit) {
    Duration turn = facts.policy().history().turn();
    return turn != null
        && !unit.bound().isEmpty()
        && unit.bound().stream()
            .map(pod -> pod.status().runningSince())
            .allMatch(since -> since != null && !since.plus(turn).isAfter(facts.past().asOf()));
  }

  private List<String> siblingsOf(String queue) {
    String partition = Pools.partitionOf(queue);
    return Stream.concat(
            Stream.of(queue, Pools.qualified(QueueSpec.DEFAULT, partition)),
            Pools.specsIn(facts, partition).stream().map(QueueSpec::name))
        .distinct()
        .filter(other -> ancestorsOf(other).equals(ancestorsOf(queue)))
        .toList();
  }

  private List<String> ancestorsOf(String queue) {
    return shares.lineage().of(queue).stream().skip(1).toList();
  }

  private double guaranteed(String queue) {
    Resources capacity = shares.of(queue).capacity();
    return shares.of(queue).coveredIn(capacity).stream()
        .mapToDouble(name -> shares.guarantee(queue).get(name) / (double) capacity.get(name))
        .max()
        .orElse(0);
  }

  /** Tracks how far each is behind the leader: all told, and as far as waiting has earned it. */
  private void compare(List<String> siblings) {
    List<Double> weights = siblings.stream().map(this::weightOf).toList();
    List<Double> plain = new ArrayList<>(Collections.nCopies(siblings.size(), 0.0));
    List<Double> earned = new ArrayList<>(plain);
    for (PastUsage.Slice slice : facts.past().slices()) {
      double counts = countsFor(slice.span().from(), slice.span().to());
      List<Double> most = new ArrayList<>();
      for (int i = 0; i < siblings.size(); i++) {
        double scale = counts / weights.get(i);
        double borrowed = scale * hoursOf(siblings.get(i), slice, PastUsage.Use::borrowed);
        most.add(earned.get(i) + scale * hoursOf(siblings.get(i), slice, PastUsage.Use::waited));
        plain.set(i, plain.get(i) - borrowed);
        earned.set(i, earned.get(i) - borrowed);
      }
      double leader = Collections.min(earned);
      for (int i = 0; i < siblings.size(); i++) {
        earned.set(i, Math.min(earned.get(i) - leader, most.get(i)));
      }
    }
    List<Double> all = new ArrayList<>();
    for (int i = 0; i < siblings.size(); i++) {
      all.add((plain.get(i) + 4 * earned.get(i)) / 5);
    }
    for (int i = 0; i < siblings.size(); i++) {
      credits.put(siblings.get(i), all.get(i) - Collections.min(all));
    }
  }

  private double countsFor(Instant from, Instant to) {
    double oldest = Duration.between(from, facts.past().asOf()).toMillis() / 3.6e6 / halfLife;
    double newest = Duration.between(to, facts.past().asOf()).toMillis() / 3.6e6 / halfLife;
    return oldest - newest < 1e-6
        ? Math.pow(2, -(oldest + newest) / 2)
        : (Math.pow(2, -newest) - Math.pow(2, -oldest)) / (oldest - newest) / Math.log(2);
  }

  /** The stories' pasts are of GPUs and cpu. */
  private double hoursOf(
      String queue, PastUsage.Slice slice, ToDoubleFunction<PastUsage.Use> hours) {
    Map<String, PastUsage.Use> uses =
        slice
            .uses()
            .getOrDefault(
                new PastUsage.Member(Pools.partitionOf(queue), Pools.nameOf(queue)), Map.of());
    Shares its = shares.of(queue);
    List<String> asked = its.capacity().names().stream().filter(uses::containsKey).toList();
    List<String> counted =
        asked.stream()
            .filter(name -> its.coversNothing() || its.coveredIn(its.capacity()).contains(name))
            .toList();
    return (counted.isEmpty() ? asked.stream().filter(Resources.CPU::equals) : counted.stream())
        .mapToDouble(
            name ->
                hours.applyAsDouble(Objects.requireNonNull(uses.get(name)))
                    * (name.equals(Resources.CPU) ? 1_000 : 1)
                    / (double) its.capacity().get(name))
        .max()
        .orElse(0);
  }
}
