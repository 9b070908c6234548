package dev.berth.core.queue.spec;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How the users of a queue share it. Null is no limit.
 *
 * @param minimumPercent the least of the queue that a user gets in one turn; 100 is no turns
 * @param limitFactor how many times the queue's guarantee a user of weight 1 may use
 */
public record UserLimits(
    By by,
    int minimumPercent,
    @Nullable Double limitFactor,
    Map<String, Double> weights,
    @Nullable Integer workloads,
    @Nullable Integer runningWorkloads) {
  /** Absorbs the rounding of shares, so that a third of 120 is 40. */
  public static final double ROUNDING = 1e-12;

  private static final double LEAST_FACTOR = 0.001;
  private static final double MOST_FACTOR = 1_000_000;

  /** What a user is. */
  public enum By {
    NAMESPACE,
    SERVICE_ACCOUNT
  }

  public UserLimits {
    QueueLimits.checkCount("users.workloads", workloads);
    QueueLimits.checkCount("users.runningWorkloads", runningWorkloads);
    if (limitFactor != null) {
      checkFactor("users.limitFactor", limitFactor);
    }
    weights = Collections.unmodifiableSortedMap(new TreeMap<>(weights));
    for (Map.Entry<String, Double> weight : weights.entrySet()) {
      checkFactor("users.weights of " + weight.getKey(), weight.getValue());
      if (weight.getKey().contains("/") != (by == By.SERVICE_ACCOUNT)) {
        throw new IllegalArgumentException(
            "users.weights names \"%s\", but a user of this queue is %s"
                .formatted(
                    weight.getKey(),
                    by == By.NAMESPACE
                        ? "a namespace"
                        : "a service account, written namespace/name"));
      }
    }
  }

  private static void checkFactor(String field, double factor) {
    if (!(factor >= LEAST_FACTOR && factor <= MOST_FACTOR)) {
      throw new IllegalArgumentException(
          "%s is %s, and must be from 0.001 to 1000000".formatted(field, factor));
    }
  }

  public String userOf(PodInfo pod) {
    return by == By.NAMESPACE ? pod.ref().namespace() : pod.serviceAccount();
  }

  public double weightOf(String user) {
    return weights.getOrDefault(user, 1.0);
  }

  /** The most that the user may use of a resource of which the queue is guaranteed so much. */
  public long mostFor(String user, long guaranteed) {
    return limitFactor == null || guaranteed == 0
        ? Long.MAX_VALUE
        : (long) ((double) guaranteed * limitFactor * weightOf(user) * (1 + ROUNDING));
  }

  /**
   * A resource in which the request would take the user above its limit, or null. Its first unit
   * may take any amount, or a large one never could.
   */
  public @Nullable String exceeded(
      String user, Resources used, Resources request, Resources guarantee) {
    return exceeded(user, used, request, guarantee, true);
  }

  /** Likewise for a request that may be that of several units, which get no such allowance. */
  public @Nullable String exceeded(
      String user, Resources used, Resources request, Resources guarantee, boolean oneUnit) {
    for (String resource : request.names()) {
      long taken = used.get(resource);
      if ((taken > 0 || !oneUnit)
          && request.get(resource) > mostFor(user, guarantee.get(resource)) - taken) {
        return resource;
      }
    }
    return null;
  }

  /**
   * The share of the queue that a user of weight 1 gets in one turn: an equal part of what the
   * users who want less leave over, and at least the minimum. Infinite if no turns are needed.
   *
   * @param demands what each user asks for, as a share of the queue
   */
  public double turnAmong(Map<String, Double> demands) {
    List<Map.Entry<String, Double>> leastFirst =
        demands.entrySet().stream()
            .sorted(
                Comparator.comparingDouble(
                        (Map.Entry<String, Double> user) ->
                            user.getValue() / weightOf(user.getKey()))
                    .thenComparing(Map.Entry::getKey))
            .toList();
    double left = 1;
    double weight = leastFirst.stream().mapToDouble(user -> weightOf(user.getKey())).sum();
    for (Map.Entry<String, Double> user : leastFirst) {
      if (minimumPercent < 100
          && user.getValue() / weightOf(user.getKey()) > left / weight + ROUNDING) {
        return Math.max(left / weight, minimumPercent / 100.0);
      }
      left -= user.getValue();
      weight -= weightOf(user.getKey());
    }
    return Double.POSITIVE_INFINITY;
  }
}
