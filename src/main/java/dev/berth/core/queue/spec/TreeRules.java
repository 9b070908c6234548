package dev.berth.core.queue.spec;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what is wrong between Queues. Only what is wrong on a cluster of any size counts, so a lost
 * node never makes a Queue invalid.
 */
final class TreeRules {
  private static final int NAMES_LISTED = 5;
  private static final BigDecimal WHOLE = BigDecimal.valueOf(100);

  /** One queue's figures for one resource. Null stands for what the specs alone do not tell. */
  private static final class Branch {
    final @Nullable QueueSpec spec;
    final @Nullable Branch parent;
    final List<Branch> children = new ArrayList<>(0);

    /** Those that take shares of its guarantee. A parent that names none passes its children up. */
    final List<Branch> sharers = new ArrayList<>(0);

    @Nullable Extent guarantee;
    @Nullable Extent max;

    /** Its own guarantee, or the sum of its children's where it names none. */
    Extent promised = Extent.NOTHING;

    /** The root has no spec. */
    Branch(@Nullable QueueSpec spec, @Nullable Branch parent) {
      this.spec = spec;
      this.parent = parent;
    }

    Branch base() {
      Branch above = requireNonNull(parent);
      while (above.spec != null && above.spec.guarantee().isEmpty()) {
        above = requireNonNull(above.parent);
      }
      return above;
    }

    String name() {
      return requireNonNull(spec).name();
    }

    @Nullable Amount declared(String resource) {
      return spec == null ? null : spec.guarantee().get(resource);
    }
  }

  private final SortedMap<String, QueueSpec> specs;
  private final Set<String> declared;
  private final Set<TreeFault> faults = new LinkedHashSet<>();

  private TreeRules(SortedMap<String, QueueSpec> specs, Set<String> declared) {
    this.specs = specs;
    this.declared = declared;
  }

  /** {@code declared} also has the names of Queues that exist and are not in force. */
  static Set<TreeFault> faultsOf(SortedMap<String, QueueSpec> specs, Set<String> declared) {
    TreeRules rules = new TreeRules(specs, declared);
    rules.checkParents();
    rules.checkShares();
    specs.values().stream()
        .flatMap(spec -> Stream.ofNullable(spec.partitions().listed()).flatMap(List::stream))
        .map(QueuePartitions.Share::name)
        .distinct()
        .sorted()
        .forEach(rules::checkSharesIn);
    return rules.faults;
  }

  private void checkSharesIn(String partition) {
    SortedMap<String, QueueSpec> there = new TreeMap<>(specs);
    there.replaceAll((name, spec) -> spec.in(partition));
    TreeRules rules = new TreeRules(there, declared);
    rules.checkShares();
    rules.faults.forEach(
        fault -> add(fault.kind(), QueuePartitions.in(partition, fault.message()), fault.queues()));
  }

  private void checkShares() {
    List<Branch> topDown = topDown();
    Set<String> resources = new TreeSet<>();
    specs.values().forEach(spec -> resources.addAll(spec.guarantee().keySet()));
    resources.forEach(resource -> checkShares(topDown, resource));
  }

  private void checkParents() {
    Map<String, String> firstReachedFrom = new HashMap<>();
    for (QueueSpec spec : specs.values()) {
      String parent = spec.parent();
      if (parent == null) {
        continue;
      }
      if (parent.equals(QueueSpec.DEFAULT) || !specs.containsKey(parent)) {
        String cause =
            parent.equals(QueueSpec.DEFAULT)
                ? "is always a leaf"
                : declared.contains(parent) ? "is invalid" : "does not exist";
        add(
            TreeFault.Kind.PARENT,
            "the parent of queue %s is %s, which %s".formatted(spec.name(), parent, cause),
            List.of(spec.name()));
      }
      List<String> path = new ArrayList<>();
      QueueSpec at = spec;
      while (at != null && firstReachedFrom.putIfAbsent(at.name(), spec.name()) == null) {
        path.add(at.name());
        at = at.parent() == null ? null : specs.get(at.parent());
      }
      if (at != null && path.contains(at.name())) {
        List<String> cycle = path.subList(path.indexOf(at.name()), path.size());
        add(
            TreeFault.Kind.CYCLE,
            "the parents form a cycle: " + listed(cycle, " > ") + " > " + at.name(),
            cycle);
      }
    }
  }

  /** The root, then each parent before its children. What hangs from no root is left out. */
  private List<Branch> topDown() {
    Map<String, List<QueueSpec>> byParent =
        specs.values().stream()
            .collect(Collectors.groupingBy(spec -> requireNonNullElse(spec.parent(), "")));
    List<Branch> branches = new ArrayList<>(List.of(new Branch(null, null)));
    for (int i = 0; i < branches.size(); i++) {
      Branch parent = branches.get(i);
      for (QueueSpec spec : byParent.getOrDefault(i == 0 ? "" : parent.name(), List.of())) {
        Branch child = new Branch(spec, parent);
        parent.children.add(child);
        child.base().sharers.add(child);
      }
      branches.addAll(parent.children);
    }
    return branches;
  }

  private void checkShares(List<Branch> topDown, String resource) {
    for (Branch branch : topDown) {
      Branch parent = branch.parent;
      if (parent == null) {
        branch.guarantee = Extent.CLUSTER;
        branch.max = Extent.CLUSTER;
      } else {
        Amount most = requireNonNull(branch.spec).max().get(resource);
        branch.guarantee = Extent.of(branch.declared(resource), branch.base().guarantee);
        branch.max = most == null ? parent.max : Extent.of(most, parent.max);
      }
    }
    for (int i = topDown.size() - 1; i >= 0; i--) {
      Branch branch = topDown.get(i);
      Extent ofChildren =
          branch.children.stream().map(it -> it.promised).reduce(Extent.NOTHING, Extent::plus);
      branch.promised = requireNonNullElse(branch.guarantee, ofChildren);
      if (!branch.children.isEmpty() && checkPercentages(branch, resource)) {
        checkChildren(branch, ofChildren, resource);
      }
      checkMaximums(branch, resource);
    }
  }

  private boolean checkPercentages(Branch parent, String resource) {
    BigDecimal sum = BigDecimal.ZERO;
    List<String> names = new ArrayList<>();
    List<String> figures = new ArrayList<>();
    for (Branch child : parent.sharers) {
      if (child.declared(resource) instanceof Amount.Share share) {
        sum = sum.add(share.percent());
        names.add(child.name());
        figures.add(child.name() + " " + share.percent().toPlainString() + "%");
      }
    }
    if (sum.compareTo(WHOLE) > 0) {
      add(
          TreeFault.Kind.SHARES,
          "the shares of %s under %s add up to %s%% (%s), which is over 100%%"
              .formatted(
                  resource,
                  parent.spec == null ? "the root" : "queue " + parent.name(),
                  sum.stripTrailingZeros().toPlainString(),
                  listed(figures, ", ")),
          names);
    }
    return sum.compareTo(WHOLE) <= 0;
  }

  /** Under the root too much is only a warning, since the cluster may yet grow. */
  private void checkChildren(Branch parent, Extent sum, String resource) {
    if (parent.spec == null || parent.guarantee == null || !sum.exceeds(parent.guarantee)) {
      return;
    }
    List<Branch> children =
        parent.children.stream().filter(it -> it.promised.exceeds(Extent.NOTHING)).toList();
    add(
        TreeFault.Kind.SHARES,
        "the guarantees of %s under queue %s add up to %s (%s), but it has %s"
            .formatted(
                resource,
                parent.name(),
                sum.format(resource),
                listed(
                    children.stream()
                        .map(it -> it.name() + " " + it.promised.format(resource))
                        .toList(),
                    ", "),
                parent.guarantee.format(resource)),
        Stream.concat(Stream.of(parent), children.stream()).map(Branch::name).toList());
  }

  /** An ancestor's maximum needs no look from here: what is promised is summed on the way up. */
  private void checkMaximums(Branch branch, String resource) {
    if (branch.spec != null
        && branch.spec.max().containsKey(resource)
        && branch.max != null
        && branch.promised.exceeds(branch.max)) {
      boolean own = branch.guarantee != null;
      add(
          TreeFault.Kind.SHARES,
          "the guarantee of %s %s queue %s (%s) is above its maximum (%s)"
              .formatted(
                  resource,
                  own ? "of" : "of the queues under",
                  branch.name(),
                  branch.promised.format(resource),
                  branch.max.format(resource)),
          Stream.concat(Stream.of(branch), own ? Stream.empty() : branch.children.stream())
              .map(Branch::name)
              .toList());
    }
  }

  private void add(TreeFault.Kind kind, String message, List<String> queues) {
    faults.add(new TreeFault(kind, message, List.copyOf(queues)));
  }

  private static String listed(List<String> items, String separator) {
    int more = items.size() - NAMES_LISTED;
    return more <= 0
        ? String.join(separator, items)
        : String.join(separator, items.subList(0, NAMES_LISTED)) + separator + more + " more";
  }
}
