package dev.berth.kube.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.model.TableAmounts;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.QueueReport;
import dev.berth.kube.resources.Condition;
import dev.berth.kube.resources.PartitionShare;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words the status of a Queue or policy, and the conditions of any object. */
final class Statuses {
  private static final String NONE = "-";
  private static final int FAULTS_LISTED = 5;

  private final Declared<?, ?> declared;
  private final JsonNode previous;
  private final Instant now;

  /** A condition that has not changed since the {@code previous} status keeps its time. */
  Statuses(Declared<?, ?> declared, JsonNode previous, Instant now) {
    this.declared = declared;
    this.previous = previous;
    this.now = now;
  }

  QueueResource.Status queue(
      QueueResource.@Nullable Spec applied,
      @Nullable QueueReport report,
      Map<String, QueueReport> partitions,
      @Nullable String stoppedAt) {
    if (applied == null || report == null) {
      return new QueueResource.Status(
          declared.generation(),
          List.of(ready("Until that is mended, the queue does not exist and its new pods wait")),
          applied,
          null,
          null,
          null,
          null,
          null,
          0,
          0,
          null);
    }
    Map<String, String> guarantee = quantities(report.guarantee());
    Map<String, String> max = quantities(report.max());
    Map<String, String> usage = quantities(report.usage());
    String lostNamespaces =
        new TreeMap<>(report.lostNamespaces())
            .entrySet().stream()
                .map(
                    lost ->
                        "namespace %s is kept by the older Queue %s"
                            .formatted(lost.getKey(), lost.getValue()))
                .collect(Collectors.joining("; "));
    List<Condition> conditions =
        List.of(
            ready(""),
            warning("NamespaceConflict", "KeptByOlderQueue", lostNamespaces),
            warning(
                "Oversubscribed",
                "GuaranteesAboveCapacity",
                Stream.concat(Stream.of(report), partitions.values().stream())
                    .flatMap(it -> it.oversubscribed().stream())
                    .collect(Collectors.joining("; "))),
            warning(
                "BorrowingBlocked",
                "BudgetBlocksReclaim",
                report.borrowingBlocked() ? Reason.BORROWING_BLOCKED.summary() : ""),
            drained(stoppedAt, report.boundPods()),
            warning("UnknownResource", "NoNodeOffersIt", firstOf(report.unoffered())));
    return new QueueResource.Status(
        declared.generation(),
        conditions,
        applied,
        guarantee,
        max,
        usage,
        quantities(report.waiting()),
        partitions.isEmpty()
            ? null
            : partitions.entrySet().stream().map(it -> share(it.getKey(), it.getValue())).toList(),
        report.boundPods(),
        report.waitingPods(),
        summary(applied, report));
  }

  private static PartitionShare.Status share(String partition, QueueReport report) {
    return new PartitionShare.Status(
        partition,
        quantities(report.guarantee()),
        quantities(report.max()),
        quantities(report.usage()),
        quantities(report.waiting()));
  }

  PolicyResource.Status policy(@Nullable Policy applied, List<String> deadMappings) {
    if (!declared.name().equals(PolicyResource.NAME)) {
      Condition ignored =
          condition("Ready", false, "Ignored", "only the SchedulingPolicy named default is read");
      return new PolicyResource.Status(declared.generation(), List.of(ignored), null);
    }
    return new PolicyResource.Status(
        declared.generation(),
        List.of(
            ready("The defaults are in force"),
            warning("MappingsIgnored", "UnusableQueue", firstOf(deadMappings))),
        Specs.spelledOut(applied == null ? Policy.DEFAULT : applied));
  }

  private static String firstOf(List<String> faults) {
    int more = faults.size() - FAULTS_LISTED;
    return more <= 0
        ? String.join("; ", faults)
        : String.join("; ", faults.subList(0, FAULTS_LISTED)) + "; and %d more".formatted(more);
  }

  /** To fit a terminal, it keeps to the resources that the Queue names, if it names any. */
  private static QueueResource.Summary summary(QueueResource.Spec spec, QueueReport report) {
    Map<String, Long> guarantee = new TreeMap<>(report.guarantee());
    guarantee.keySet().retainAll(spec.guarantee() == null ? Set.of() : spec.guarantee().keySet());
    Set<String> named = new TreeSet<>(guarantee.keySet());
    named.addAll(report.max().keySet());
    Map<String, String> usage = new TreeMap<>();
    named.forEach(
        resource -> usage.put(resource, Resources.format(resource, report.usage().get(resource))));
    return new QueueResource.Summary(
        line(quantities(guarantee)),
        line(quantities(report.max())),
        line(named.isEmpty() ? quantities(report.usage()) : usage));
  }

  Condition ready(String withNothingInForce) {
    if (declared.problem() == null) {
      return condition("Ready", true, "Applied", "the spec is in force");
    }
    String consequence =
        declared.inForce() == null ? withNothingInForce : "The last valid spec stays in force";
    return condition("Ready", false, "Invalid", declared.problem() + ". " + consequence);
  }

  private Condition drained(@Nullable String stoppedAt, int boundPods) {
    if (stoppedAt == null) {
      return condition("Drained", false, "Running", "");
    }
    return condition(
        "Drained",
        boundPods == 0,
        boundPods == 0 ? "Stopped" : "Draining",
        "queue %s is stopped".formatted(stoppedAt));
  }

  JsonNode previous() {
    return previous;
  }

  /** True if there is a message. */
  Condition warning(String type, String reason, String message) {
    return condition(type, !message.isEmpty(), message.isEmpty() ? "AsExpected" : reason, message);
  }

  Condition condition(String type, boolean holds, String reason, String message) {
    String status = holds ? "True" : "False";
    String since = now.truncatedTo(ChronoUnit.SECONDS).toString();
    for (JsonNode earlier : previous.path("conditions")) {
      if (earlier.path("type").asText().equals(type)
          && earlier.path("status").asText().equals(status)) {
        since = earlier.path("lastTransitionTime").asText(since);
      }
    }
    return new Condition(type, status, reason, message, declared.generation(), since);
  }

  static Map<String, String> quantities(Resources resources) {
    return quantities(
        resources.names().stream()
            .filter(name -> !name.equals(Resources.PODS))
            .collect(Collectors.toMap(name -> name, resources::get)));
  }

  static Map<String, String> quantities(Map<String, Long> amounts) {
    Map<String, String> quantities = new TreeMap<>();
    amounts.forEach(
        (resource, amount) -> quantities.put(resource, Resources.format(resource, amount)));
    return quantities;
  }

  static String line(Map<String, String> quantities) {
    return quantities.isEmpty() ? NONE : TableAmounts.line(quantities);
  }
}
