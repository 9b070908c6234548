package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who may use which queue. It goes by a pod's namespace and service account alone, so nothing that
 * a pod says of itself widens it.
 */
public final class Access {
  /**
   * One service account's standing.
   *
   * @param home where its pods go unless they ask for another queue
   * @param forced whether a mapping rule overrides what they ask for
   */
  record Pass(String namespace, String serviceAccount, Queue home, boolean forced) {}

  private static final Comparator<Queue> OLDEST_FIRST =
      Comparator.comparing((Queue queue) -> queue.spec.createdAt()).thenComparing(Queue::name);

  private final Map<String, Queue> byName;
  private final Map<String, SortedSet<Queue>> claimants = new HashMap<>();
  private final Map<String, Map<String, String>> labels = new TreeMap<>();
  private final Map<String, String> leafByNamespace = new HashMap<>();
  private final Map<String, String> namespaceByLeaf = new HashMap<>();
  private final Set<String> refused = new HashSet<>();
  private Mappings mappings = Mappings.NONE;
  private @Nullable InvalidClaims invalid;

  Access(Map<String, Queue> byName) {
    this.byName = byName;
  }

  /** Returns whether they changed. */
  public boolean setMappings(Mappings newMappings) {
    boolean changed = !newMappings.equals(mappings);
    mappings = newMappings;
    return changed;
  }

  /** Returns whether they changed. */
  public boolean setInvalid(InvalidQueues queues) {
    boolean changed = !queues.equals(invalidQueues());
    invalid = queues.all().isEmpty() ? null : new InvalidClaims(this, queues);
    return changed;
  }

  /** Null while every Queue is valid. */
  @Nullable InvalidClaims invalid() {
    return invalid;
  }

  public InvalidQueues invalidQueues() {
    return invalid == null ? InvalidQueues.NONE : invalid.queues();
  }

  /** Takes null for a namespace that is gone. Returns whether anything changed. */
  public boolean label(String namespace, @Nullable Map<String, String> newLabels) {
    if (newLabels == null) {
      refused.remove(namespace);
    }
    return !Objects.equals(
        newLabels, newLabels == null ? labels.remove(namespace) : labels.put(namespace, newLabels));
  }

  /** A pod there was refused a queue, and any change to the queues may change the reason. */
  void noteRefusalIn(String namespace) {
    refused.add(namespace);
  }

  Mappings mappings() {
    return mappings;
  }

  /** In name order. */
  public Set<String> namespacesKnownOrWithLeaf() {
    Set<String> all = new TreeSet<>(labels.keySet());
    all.addAll(leafByNamespace.keySet());
    return all;
  }

  int leafCount() {
    return leafByNamespace.size();
  }

  @Nullable Map<String, String> labelsOf(String namespace) {
    return labels.get(namespace);
  }

  public @Nullable Queue queue(@Nullable String name) {
    return name == null ? null : byName.get(name);
  }

  Queue defaultQueue() {
    return requireNonNull(byName.get(QueueSpec.DEFAULT));
  }

  void claim(Queue queue) {
    for (String namespace : queue.spec.namespaces()) {
      claimants.computeIfAbsent(namespace, unused -> new TreeSet<>(OLDEST_FIRST)).add(queue);
    }
  }

  void unclaim(Queue queue) {
    for (String namespace : queue.spec.namespaces()) {
      claimants.computeIfPresent(
          namespace, (unused, queues) -> queues.remove(queue) && queues.isEmpty() ? null : queues);
    }
  }

  /** Of the Queues that list the namespace, the one that keeps it. */
  @Nullable Queue keeperOf(String namespace) {
    SortedSet<Queue> queues = claimants.get(namespace);
    // A queue that is being split may still list a namespace that its new child lists.
    return queues == null
        ? null
        : queues.stream().filter(Queue::takesPods).findFirst().orElse(queues.first());
  }

  /** The name of the leaf that a template gave the namespace. */
  @Nullable String leafOf(String namespace) {
    return leafByNamespace.get(namespace);
  }

  /** The namespace for which a template made the queue. */
  @Nullable String ownerOf(String queue) {
    return namespaceByLeaf.get(queue);
  }

  void setLeaf(String namespace, @Nullable String leaf) {
    namespaceByLeaf.remove(leafByNamespace.remove(namespace));
    if (leaf != null) {
      leafByNamespace.put(namespace, leaf);
      namespaceByLeaf.put(leaf, namespace);
    }
  }

  Pass passOf(String namespace, String serviceAccount) {
    Map<String, String> its = mappings.rules().isEmpty() ? null : labels.get(namespace);
    for (Mappings.Rule rule : mappings.rules()) {
      Queue target = rule.who().include(namespace, its, serviceAccount) ? leaf(rule.queue()) : null;
      if (target != null) {
        return new Pass(namespace, serviceAccount, target, mappings.override());
      }
    }
    Queue home = ownQueueOf(namespace);
    if (home == null) {
      home = leaf(mappings.defaultQueue());
    }
    return new Pass(namespace, serviceAccount, home == null ? defaultQueue() : home, false);
  }

  @Nullable Queue ownQueueOf(String namespace) {
    Queue leaf = queue(leafOf(namespace));
    return leaf == null ? keeperOf(namespace) : leaf;
  }

  @Nullable Queue leaf(@Nullable String name) {
    Queue queue = queue(name);
    return queue != null && queue.takesPods() ? queue : null;
  }

  boolean opens(Pass pass, Queue queue) {
    return queue.equals(pass.home()) || invites(pass, queue);
  }

  /** Whether it could ask for the queue if its home were another. */
  boolean invites(Pass pass, Queue queue) {
    Map<String, String> its = labels.get(pass.namespace());
    return !pass.forced()
        && (queue.equals(ownQueueOf(pass.namespace()))
            || submittersOf(queue).stream()
                .anyMatch(who -> who.include(pass.namespace(), its, pass.serviceAccount())));
  }

  String whyClosed(Pass pass, Queue queue) {
    if (ownerOf(queue.name()) != null) {
      return "queue %s is for its own namespace alone".formatted(queue.name());
    }
    boolean byAccount =
        submittersOf(queue).stream().anyMatch(who -> !who.serviceAccounts().isEmpty());
    return "namespace %s is not among the submitters of queue %s%s%s"
        .formatted(
            pass.namespace(),
            queue.name(),
            queue.parent == null ? "" : " or of a queue above it",
            byAccount ? ", nor is its service account " + pass.serviceAccount() : "");
  }

  /** Its own and its ancestors'. A namespace's leaf inherits none, or neighbours could use it. */
  List<Submitters> submittersOf(Queue queue) {
    List<Submitters> all = new ArrayList<>();
    if (ownerOf(queue.name()) == null) {
      for (Queue level = queue; level != null; level = level.parent) {
        all.add(level.spec.submitters());
      }
    }
    return all;
  }

  /**
   * A test for the namespaces whose pods can reach the queue or one under it, or may have tried.
   */
  Predicate<String> reaching(Queue top) {
    Set<String> names = new HashSet<>();
    Set<String> namespaces = new HashSet<>();
    Set<Submitters> submitters = new HashSet<>(submittersOf(top));
    Deque<Queue> rest = new ArrayDeque<>(List.of(top));
    while (!rest.isEmpty()) {
      Queue queue = rest.pop();
      rest.addAll(queue.children);
      names.add(queue.name());
      namespaces.addAll(queue.spec.namespaces());
      String owner = ownerOf(queue.name());
      if (owner != null) {
        namespaces.add(owner);
      }
      submitters.add(queue.spec.submitters());
    }
    return namespace ->
        names.contains(QueueSpec.DEFAULT)
            || namespaces.contains(namespace)
            || refused.contains(namespace)
            || submitters.stream()
                .anyMatch(who -> who.includeSomeOf(namespace, labels.get(namespace)))
            || mappings.maySend(namespace, labels.get(namespace), names);
  }
}
