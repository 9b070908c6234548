package dev.berth.core.queue.spec;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Submitters;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A valid Queue as it is declared. The constructor refuses an invalid one with an {@link
 * IllegalArgumentException} whose message is fit for its condition.
 *
 * @param namespaces their pods come here
 * @param submitters others whose pods may ask for this queue, or one under it, by label
 */
public record QueueSpec(
    String name,
    Instant createdAt,
    List<String> namespaces,
    Submitters submitters,
    Map<String, Amount> guarantee,
    Map<String, Amount> max,
    @Nullable Integer maxPriority,
    EvictionTimes.Overrides times,
    Position position,
    QueueState state,
    @Nullable NamespaceQueues namespaceQueues,
    QueueOptions options,
    QueuePartitions partitions) {
  /** The queue of every namespace that no Queue claims. */
  public static final String DEFAULT = "default";

  public QueueSpec {
    guarantee = Collections.unmodifiableSortedMap(new TreeMap<>(guarantee));
    max = Collections.unmodifiableSortedMap(new TreeMap<>(max));
    checkAmounts(guarantee, max);
    if (namespaceQueues != null) {
      namespaceQueues.checkUnder(name, guarantee.keySet());
    }
  }

  /** A queue under the root, with nothing else set. */
  public QueueSpec(
      String name,
      Instant createdAt,
      List<String> namespaces,
      List<String> submitters,
      Map<String, Amount> guarantee,
      Map<String, Amount> max,
      @Nullable Integer maxPriority,
      EvictionTimes.Overrides times) {
    this(
        name,
        createdAt,
        namespaces,
        Submitters.ofNamespaces(submitters),
        guarantee,
        max,
        maxPriority,
        times,
        Position.UNDER_ROOT,
        QueueState.RUNNING,
        null,
        QueueOptions.NONE,
        QueuePartitions.NONE);
  }

  public QueueSpec withCreatedAt(Instant time) {
    return copy(draft -> draft.createdAt = time);
  }

  public QueueSpec with(Position place) {
    return copy(draft -> draft.position = place);
  }

  public QueueSpec with(QueueState newState) {
    return copy(draft -> draft.state = newState);
  }

  public QueueSpec with(Submitters who, @Nullable NamespaceQueues template) {
    return copy(
        draft -> {
          draft.submitters = who;
          draft.namespaceQueues = template;
        });
  }

  public QueueSpec with(QueueOptions own) {
    return copy(draft -> draft.options = own);
  }

  public QueueSpec with(QueuePartitions own) {
    return copy(draft -> draft.partitions = own);
  }

  public QueueSpec with(EvictionTimes.Overrides own) {
    return copy(draft -> draft.times = own);
  }

  public QueueSpec withNamespaces(List<String> own) {
    return copy(draft -> draft.namespaces = own);
  }

  public QueueSpec withMaxPriority(int most) {
    return copy(draft -> draft.maxPriority = most);
  }

  public QueueSpec withShares(Map<String, Amount> least, Map<String, Amount> most) {
    return copy(
        draft -> {
          draft.guarantee = least;
          draft.max = most;
        });
  }

  /** The queue as it stands in a declared partition: with its guarantee and maximum there. */
  public QueueSpec in(String partition) {
    QueuePartitions.Share share = partitions.shareOf(partition);
    return copy(
        draft -> {
          draft.guarantee = share == null ? Map.of() : share.guarantee();
          draft.max = share == null ? Map.of() : share.max();
          draft.namespaceQueues = null;
        });
  }

  private QueueSpec copy(Consumer<Draft> change) {
    Draft draft = new Draft();
    change.accept(draft);
    return new QueueSpec(
        name,
        draft.createdAt,
        draft.namespaces,
        draft.submitters,
        draft.guarantee,
        draft.max,
        draft.maxPriority,
        draft.times,
        draft.position,
        draft.state,
        draft.namespaceQueues,
        draft.options,
        draft.partitions);
  }

  /** The fields that a copy may change. */
  private final class Draft {
    QueuePartitions partitions = QueueSpec.this.partitions;
    Instant createdAt = QueueSpec.this.createdAt;
    List<String> namespaces = QueueSpec.this.namespaces;
    Map<String, Amount> guarantee = QueueSpec.this.guarantee;
    Map<String, Amount> max = QueueSpec.this.max;
    @Nullable Integer maxPriority = QueueSpec.this.maxPriority;
    EvictionTimes.Overrides times = QueueSpec.this.times;
    Submitters submitters = QueueSpec.this.submitters;
    Position position = QueueSpec.this.position;
    QueueState state = QueueSpec.this.state;
    @Nullable NamespaceQueues namespaceQueues = QueueSpec.this.namespaceQueues;
    QueueOptions options = QueueSpec.this.options;
  }

  /** Null for the root. */
  public @Nullable String parent() {
    return position.parent();
  }

  static void checkAmounts(Map<String, Amount> guarantee, Map<String, Amount> max) {
    guarantee.keySet().forEach(resource -> checkName("guarantee", resource));
    max.keySet().forEach(resource -> checkName("max", resource));
    max.forEach(QueueSpec::checkMaximum);
    guarantee.forEach((resource, amount) -> checkOrder(resource, amount, max.get(resource)));
  }

  static void checkMaximum(String resource, Amount most) {
    if (most instanceof Amount.Weight weight) {
      throw new IllegalArgumentException(
          "max of %s is %sw, but only a guarantee can be a weight: use a quantity or a share"
              .formatted(resource, weight.value().toPlainString()));
    }
  }

  static void checkName(String field, String resource) {
    boolean known =
        List.of(Resources.CPU, Resources.MEMORY, "ephemeral-storage").contains(resource)
            || resource.startsWith("hugepages-")
            || (Resources.isExtended(resource)
                && !resource.startsWith("requests.")
                && !resource.startsWith("limits."));
    if (!known) {
      throw new IllegalArgumentException(
          "%s names \"%s\", which no pod can request: use cpu, memory, ephemeral-storage, hugepages-<size> or a full name such as nvidia.com/gpu"
              .formatted(field, resource));
    }
  }

  private static void checkOrder(String resource, Amount guaranteed, @Nullable Amount most) {
    if (guaranteed instanceof Amount.Quantity low
        && most instanceof Amount.Quantity high
        && low.value() > high.value()) {
      throw aboveMaximum(
          resource,
          Resources.format(resource, low.value()),
          Resources.format(resource, high.value()));
    }
    if (guaranteed instanceof Amount.Share low
        && most instanceof Amount.Share high
        && low.percent().compareTo(high.percent()) > 0) {
      throw aboveMaximum(
          resource, low.percent().toPlainString() + "%", high.percent().toPlainString() + "%");
    }
  }

  private static IllegalArgumentException aboveMaximum(
      String resource, String guaranteed, String most) {
    return new IllegalArgumentException(
        "the guarantee of %s (%s) is above its maximum (%s)".formatted(resource, guaranteed, most));
  }
}
