package dev.berth.importer.yarn;

import static dev.berth.importer.yarn.Capacity.HUNDRED;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Durations;
import dev.berth.importer.Figures;
import dev.berth.importer.Identities;
import dev.berth.importer.Identities.Namespace;
import dev.berth.importer.Import;
import dev.berth.importer.yarn.Capacity.Mode;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Writes a queue's limits and its users'. YARN's defaults are limits too, so they are written. */
record YarnLimits(Settings settings, Identities identities, boolean hasSite, Import result) {
  private static final int DEFAULT_APPLICATIONS = 10_000;
  private static final int DEFAULT_LARGEST_MI = 8192;
  private static final int DEFAULT_LARGEST_CORES = 4;
  private static final BigDecimal DEFAULT_DRIVERS_SHARE = new BigDecimal("0.1");
  private static final BigDecimal LEAST_WEIGHT = new BigDecimal("0.001");
  private static final BigDecimal NO_FACTOR = BigDecimal.valueOf(-1);

  void writeTo(ObjectNode spec, YarnQueue queue, YarnShares.Amounts amounts) {
    queue
        .ownOrGlobal("max-parallel-apps")
        .ifPresent(
            most -> spec.withObjectProperty("limits").put("runningWorkloads", most.whole(0)));
    if (!queue.isLeaf()) {
      return;
    }
    int workloads = workloads(queue, amounts);
    BigDecimal drivers =
        queue
            .ownOrGlobal("maximum-am-resource-percent")
            .map(share -> share.number(0, 1))
            .orElse(DEFAULT_DRIVERS_SHARE);
    ObjectNode limits = spec.withObjectProperty("limits").put("workloads", workloads);
    limits.put("driversShare", wholePercent("driversShare", drivers.multiply(HUNDRED), queue));
    largestPod(queue)
        .forEach(
            (resource, amount) ->
                limits
                    .withObjectProperty("largestPod")
                    .put(resource, Figures.quantity(resource, amount)));
    writeLifetime(limits, queue);
    writeUsers(spec.putObject("users"), queue, workloads);
  }

  /** A negative one inherits. Zero lifts a parent's, so only leaves get the limit. */
  private void writeLifetime(ObjectNode limits, YarnQueue leaf) {
    List<Integer> stated =
        leaf.lineage().stream()
            .flatMap(level -> level.use("maximum-application-lifetime").stream())
            .map(seconds -> seconds.whole(Integer.MIN_VALUE))
            .filter(seconds -> seconds >= 0)
            .toList();
    if (!stated.isEmpty() && stated.get(0) > 0) {
      limits.put("maxRuntime", Durations.withDays(Duration.ofSeconds(stated.get(0))));
      result.note(
          "maximum-application-lifetime is now limits.maxRuntime, which counts from the start of"
              + " each pod, and not from the submission of its application");
    }
  }

  /** Berth's shares of this kind are whole percentages. */
  private String wholePercent(String field, BigDecimal percent, YarnQueue queue) {
    int whole = percent.intValue();
    if (percent.compareTo(BigDecimal.valueOf(whole)) != 0) {
      result.note(
          "The %s of %s is rounded from %s%% to %d%%"
              .formatted(field, queue.path, Figures.plain(percent), whole));
    }
    return whole + "%";
  }

  private int workloads(YarnQueue queue, YarnShares.Amounts amounts) {
    int total =
        count(settings.use(Settings.PREFIX + "maximum-applications")).orElse(DEFAULT_APPLICATIONS);
    Optional<Integer> each = count(settings.use(Settings.PREFIX + "global-queue-max-application"));
    Optional<Integer> stated = count(queue.use("maximum-applications")).or(() -> each);
    if (stated.isEmpty() && amounts.fraction().isEmpty()) {
      result.note(
          "A leaf's part of maximum-applications depends on the cluster's size where capacities are"
              + " absolute, so each such leaf has the whole as limits.workloads");
    }
    return stated.orElse(
        amounts.fraction().orElse(BigDecimal.ONE).multiply(BigDecimal.valueOf(total)).intValue());
  }

  /** -1 stands for unset. */
  private static Optional<Integer> count(Optional<Setting> setting) {
    return setting.map(most -> most.whole(-1)).filter(most -> most >= 0);
  }

  private Map<String, BigDecimal> largestPod(YarnQueue queue) {
    Map<String, BigDecimal> largest = new TreeMap<>();
    if (hasSite) {
      largest.put(Resources.MEMORY, BigDecimal.valueOf(DEFAULT_LARGEST_MI));
      largest.put(Resources.CPU, BigDecimal.valueOf(DEFAULT_LARGEST_CORES));
    }
    readLargest("yarn.scheduler.", largest);
    Map<String, BigDecimal> cluster = new HashMap<>(largest);
    List<YarnQueue> lineage = queue.lineage();
    for (int level = lineage.size() - 1; level >= 0; level--) {
      readLargest(lineage.get(level).key(""), largest);
    }
    cluster.forEach((resource, most) -> largest.merge(resource, most, BigDecimal::min));
    return largest;
  }

  private void readLargest(String prefix, Map<String, BigDecimal> largest) {
    count(settings.use(prefix + "maximum-allocation-mb"))
        .ifPresent(most -> largest.put(Resources.MEMORY, BigDecimal.valueOf(most)));
    count(settings.use(prefix + "maximum-allocation-vcores"))
        .ifPresent(most -> largest.put(Resources.CPU, BigDecimal.valueOf(most)));
    Optional<Setting> vector = settings.use(prefix + "maximum-allocation");
    if (vector.isPresent()) {
      Capacity parsed = Capacity.parseVector(vector.get(), vector.get().text(), result);
      if (parsed.modes().stream().anyMatch(mode -> mode != Mode.ABSOLUTE)) {
        throw vector.get().invalid("expected quantities");
      }
      parsed.vector().forEach((resource, part) -> largest.put(resource, part.value()));
    }
  }

  private void writeUsers(ObjectNode users, YarnQueue queue, int workloads) {
    BigDecimal percent =
        queue.ownOrGlobal("minimum-user-limit-percent").map(p -> p.number(0, 100)).orElse(HUNDRED);
    BigDecimal factor =
        queue.ownOrGlobal("user-limit-factor").map(YarnLimits::factor).orElse(BigDecimal.ONE);
    users.put("minimumShare", wholePercent("minimumShare", percent, queue));
    if (factor.signum() > 0) {
      users.put("limitFactor", new BigDecimal(Figures.plain(factor)));
      BigDecimal each =
          BigDecimal.valueOf(workloads).multiply(percent.movePointLeft(2)).multiply(factor);
      if (each.compareTo(BigDecimal.valueOf(workloads)) < 0) {
        users.put("workloads", each.intValue());
      }
      if (factor.compareTo(BigDecimal.ONE) <= 0) {
        result.note(
            "As in YARN, a user-limit-factor of 1, which is the default, keeps a lone user from"
                + " borrowing. Remove users.limitFactor to lift that");
      }
    }
    settings
        .use(Settings.PREFIX + "user.max-parallel-apps")
        .ifPresent(
            most -> {
              users.put("runningWorkloads", most.whole(0));
              result.note("user.max-parallel-apps now counts in each leaf, not across the cluster");
            });
    writeWeights(users, queue);
  }

  private static BigDecimal factor(Setting setting) {
    BigDecimal factor = setting.number(-1, 1_000_000);
    if (factor.signum() <= 0 && factor.compareTo(NO_FACTOR) != 0) {
      throw setting.invalid("expected a number above 0, or -1 for no limit");
    }
    return factor;
  }

  /** A namespace that users share has the least of their weights. */
  private void writeWeights(ObjectNode users, YarnQueue queue) {
    Map<String, BigDecimal> weights = new HashMap<>();
    for (YarnQueue level : queue.lineage()) {
      for (String user : settings.between(level.key("user-settings."), ".weight")) {
        Optional<Setting> weight = level.use("user-settings." + user + ".weight");
        if (weight.isPresent()) {
          weights.putIfAbsent(user, weight.get().number(0, 1_000_000).max(LEAST_WEIGHT));
          if (!identities.knowsUser(user)) {
            result.leaveOut(weight.get().key(), Identities.UNKNOWN);
          }
        }
      }
    }
    for (Namespace namespace : identities.namespaces()) {
      List<BigDecimal> own =
          namespace.users().stream()
              .map(user -> weights.getOrDefault(user, BigDecimal.ONE))
              .toList();
      if (own.stream().map(Figures::plain).distinct().count() > 1) {
        result.note("Namespace %s has the least of its users' weights".formatted(namespace.name()));
      }
      own.stream()
          .min(Comparator.naturalOrder())
          .filter(least -> least.compareTo(BigDecimal.ONE) != 0)
          .map(least -> new BigDecimal(Figures.plain(least)))
          .ifPresent(least -> users.withObjectProperty("weights").put(namespace.name(), least));
    }
  }
}
