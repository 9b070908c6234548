package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.queue.spec.NamespaceQueues;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts the declared Queues into the tree, and with them the leaves that their templates call for.
 * Each method returns a test for the namespaces whose pods its change may concern.
 */
public final class NamespaceLeaves {
  /** The most queues in force. Declared ones come first, then leaves by their namespace's name. */
  public static final int MOST_QUEUES = 5_000;

  private final int most;
  private final QueueTree tree;
  private final Access access;
  private final Consumer<String> beforeRemoval;
  private final SortedSet<QueueSpec> templates =
      new TreeSet<>(Comparator.comparing(QueueSpec::createdAt).thenComparing(QueueSpec::name));

  private boolean anyLeftOut;

  /** {@code beforeRemoval} is given the name of each queue that is about to go. */
  public NamespaceLeaves(QueueTree tree, Consumer<String> beforeRemoval) {
    this(tree, beforeRemoval, MOST_QUEUES);
  }

  NamespaceLeaves(QueueTree tree, Consumer<String> beforeRemoval, int most) {
    this.most = most;
    this.tree = tree;
    this.beforeRemoval = beforeRemoval;
    access = tree.access();
  }

  public Optional<Predicate<String>> put(QueueSpec declared) {
    List<Predicate<String>> concerned = new ArrayList<>();
    String owner = access.ownerOf(declared.name());
    if (owner != null) {
      // A declared Queue takes the name over, and it alone says who may use it.
      access.setLeaf(owner, null);
      concerned.add(owner::equals);
    }
    boolean hadTemplate = templates.removeIf(queue -> queue.name().equals(declared.name()));
    if (declared.namespaceQueues() != null) {
      templates.add(declared);
    }
    tree.put(declared).ifPresent(concerned::add);
    return followAll(hadTemplate, concerned);
  }

  public Optional<Predicate<String>> remove(String declared) {
    if (access.ownerOf(declared) != null) {
      return Optional.empty();
    }
    List<Predicate<String>> concerned = new ArrayList<>();
    boolean hadTemplate = templates.removeIf(queue -> queue.name().equals(declared));
    beforeRemoval.accept(declared);
    tree.remove(declared).ifPresent(concerned::add);
    return followAll(hadTemplate, concerned);
  }

  /** To be called when the namespace has come, gone or been relabelled. */
  public Optional<Predicate<String>> follow(String namespace) {
    boolean wantsLeaf = wantedFor(namespace) != null;
    boolean hasLeaf = access.leafOf(namespace) != null;
    // At the limit, one leaf more or less decides about another namespace's.
    return wantsLeaf != hasLeaf && (anyLeftOut || access.leafCount() >= room())
        ? followAll(true, new ArrayList<>())
        : follow(List.of(namespace), new ArrayList<>());
  }

  /** How many leaves there may be beside the declared Queues and {@code default}. */
  private int room() {
    return most - (tree.queues().size() - 1 - access.leafCount());
  }

  private Optional<Predicate<String>> followAll(
      boolean hadTemplate, List<Predicate<String>> concerned) {
    anyLeftOut = false;
    return follow(
        hadTemplate || !templates.isEmpty() ? access.namespacesKnownOrWithLeaf() : List.of(),
        concerned);
  }

  private Optional<Predicate<String>> follow(
      Collection<String> namespaces, List<Predicate<String>> concerned) {
    int room = room();
    for (String namespace : namespaces) {
      QueueSpec wanted = wantedFor(namespace);
      if (wanted != null && room-- <= 0) {
        anyLeftOut = true;
        wanted = null;
      }
      String present = access.leafOf(namespace);
      if (present != null && (wanted == null || !wanted.name().equals(present))) {
        beforeRemoval.accept(present);
        tree.remove(present).ifPresent(concerned::add);
        access.setLeaf(namespace, null);
      }
      if (wanted != null) {
        access.setLeaf(namespace, wanted.name());
        tree.put(wanted).ifPresent(concerned::add);
      }
    }
    return concerned.isEmpty()
        ? Optional.empty()
        : Optional.of(namespace -> concerned.stream().anyMatch(test -> test.test(namespace)));
  }

  private @Nullable QueueSpec wantedFor(String namespace) {
    Map<String, String> labels = access.labelsOf(namespace);
    Queue keeper = access.keeperOf(namespace);
    if (labels == null || (keeper != null && keeper.takesPods())) {
      return null;
    }
    for (QueueSpec parent : templates) {
      NamespaceQueues template = requireNonNull(parent.namespaceQueues());
      if (template.selector().matches(labels)) {
        String name = NamespaceQueues.leafName(parent.name(), namespace);
        boolean declared = access.queue(name) != null && access.ownerOf(name) == null;
        return declared ? null : template.leafFor(parent, namespace);
      }
    }
    return null;
  }
}
