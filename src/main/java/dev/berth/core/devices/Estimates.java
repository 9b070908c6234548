package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Demand.Range;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a claim that is not allocated may come to. Berth chooses the node, but not the devices. */
final class Estimates {
  private static final int MOST_KEPT = 1_024;

  /** All that a survey depends on, besides the nodes and their devices. */
  private record Question(
      ClaimSpec spec, List<NodeSelector> selectors, Account account, int pods) {}

  /** {@code kinds} has one node for each amount that it may come to. */
  record Survey(Range range, List<Node> kinds) {}

  private final Classes classes;
  private final Inventory inventory;
  private final Steps steps;
  private final Map<Question, Survey> surveys = new HashMap<>();

  Estimates(Classes classes, Inventory inventory, Steps steps) {
    this.classes = classes;
    this.inventory = inventory;
    this.steps = steps;
  }

  /** Whether it counts as the same wherever it is allocated, which nearly every claim does. */
  boolean isFixed(ClaimSpec spec) {
    return spec.requests().stream().allMatch(request -> request.alternatives().size() == 1)
        && spec.alternatives()
            .allMatch(
                it ->
                    it.adminAccess()
                        || (it.count() != ClaimSpec.ALL
                            && inventory.kindsOf(it.deviceClass()).stream()
                                    .map(Inventory.Kind::countsAs)
                                    .distinct()
                                    .count()
                                <= 1));
  }

  /** Going by its classes alone. A request for all devices counts as one. */
  Range byClass(ClaimSpec spec) {
    return requireNonNull(sumOver(spec, this::byClass));
  }

  private Range byClass(Alternative request) {
    int count = request.adminAccess() ? 0 : Math.max(1, request.count());
    return inventory.kindsOf(request.deviceClass()).stream()
        .map(
            kind ->
                new Range(
                    kind.takesRoom() ? kind.countsAs().times(count) : Resources.NONE,
                    kind.countsAs().times(count)))
        .reduce(Range::or)
        .orElseGet(
            () ->
                new Range(
                    Resources.NONE,
                    Resources.of(classes.resourceOf(request.deviceClass()), count)));
  }

  /** Null if the node has too few devices that match. */
  @Nullable Range on(ClaimSpec spec, Node node) {
    Site site = inventory.siteOf(node);
    return sumOver(spec, request -> among(request, site.candidatesFor(request)));
  }

  private static @Nullable Range sumOver(
      ClaimSpec spec, Function<Alternative, @Nullable Range> each) {
    Range sum = Range.NONE;
    for (ClaimSpec.Request request : spec.requests()) {
      Optional<Range> any =
          request.alternatives().stream()
              .flatMap(it -> Stream.ofNullable(each.apply(it)))
              .reduce(Range::or);
      if (any.isEmpty()) {
        return null;
      }
      sum = sum.plus(any.get());
    }
    return sum;
  }

  private @Nullable Range among(Alternative request, List<Site.Candidate> all) {
    steps.spend(1 + all.size());
    List<Listed> usable =
        all.stream().filter(Site.Candidate::isUsable).map(Site.Candidate::device).toList();
    int count = request.count() == ClaimSpec.ALL ? all.size() : request.count();
    if (count == 0 || count > usable.size()) {
      return null;
    }
    Resources charged = Resources.NONE;
    Resources housed = Resources.NONE;
    for (Listed device : request.adminAccess() ? List.<Listed>of() : usable) {
      charged = charged.plus(device.countsAs);
      housed = device.takesRoom() ? housed.plus(device.countsAs) : housed;
    }
    Range range = Range.NONE;
    for (String name : charged.names()) {
      long others = usable.size() - housed.get(name);
      range =
          range.plus(
              new Range(
                  Resources.of(name, Math.max(0, count - others)),
                  Resources.of(name, Math.min(count, charged.get(name)))));
    }
    return range;
  }

  @Nullable Survey known(ClaimSpec spec, Pod pod) {
    return surveys.get(questionOf(spec, pod));
  }

  /**
   * How many of its unit will be charged as it is. That goes by their specs, since their claims
   * come one by one.
   */
  private static int likesOf(Pod pod) {
    return !pod.demand().shared().isEmpty()
        ? 1
        : pod.unit()
            .podsWhere(
                other ->
                    other.isWaiting()
                        && other
                            .constraints()
                            .deviceClaims()
                            .equals(pod.constraints().deviceClaims())
                        && asksAlike(other, pod))
            .size();
  }

  private static boolean asksAlike(Pod other, Pod pod) {
    return pod.demand().plainResources().stream()
        .allMatch(
            it -> other.info().spec().requests().get(it) == pod.info().spec().requests().get(it));
  }

  private static Question questionOf(ClaimSpec spec, Pod pod) {
    return new Question(spec, pod.constraints().nodeSelectors(), pod.account(), likesOf(pod));
  }

  /** Over those of the nodes where its unit could stay within the maximums, if there are any. */
  void survey(ClaimSpec spec, Pod pod, Iterable<Node> nodes, Predicate<Resources> withinMaximums) {
    int likes = likesOf(pod);
    Predicate<Resources> allowed = most -> withinMaximums.test(most.times(likes));
    Map<Range, Node> found = new LinkedHashMap<>();
    for (Node node : nodes) {
      Optional.ofNullable(on(spec, node)).ifPresent(range -> found.putIfAbsent(range, node));
    }
    if (found.keySet().stream().anyMatch(it -> allowed.test(it.most()))) {
      found.keySet().removeIf(it -> !allowed.test(it.most()));
    }
    if (surveys.size() == MOST_KEPT) {
      surveys.clear();
    }
    surveys.put(
        questionOf(spec, pod),
        new Survey(
            found.keySet().stream().reduce(Range::or).orElseGet(() -> byClass(spec)),
            List.copyOf(found.values())));
  }

  /** The nodes, their devices or the maximums have changed. */
  void forget() {
    surveys.clear();
  }
}
