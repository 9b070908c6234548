package dev.berth.core.state;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which workloads run in each leaf, and what each user has there. Held pods count, and so do
 * victims until they are terminating, since they may yet be spared.
 */
public final class Occupancy {
  /** The user that stands for all of a leaf's. */
  private static final String EVERYONE = "";

  private static final Tally NOTHING = new Tally();

  private static final class Tally {
    private final Map<Workload, Integer> pods = new HashMap<>();
    private Resources usage = Resources.NONE;
    // Of the pods whose annotation says that they are evictable, and that they are not.
    private Resources evictable = Resources.NONE;
    private Resources notEvictable = Resources.NONE;
  }

  // A pod counts for its namespace and for its service account, whichever its queue goes by.
  private final Map<Account, Map<String, Tally>> byLeaf = new HashMap<>();

  Occupancy() {}

  void book(Pod pod, int sign) {
    if (pod.node() == null || !pod.isLive() || !pod.isCharged() || pod.ref().isStandIn()) {
      return;
    }
    Map<String, Tally> users = byLeaf.computeIfAbsent(pod.account(), unused -> new HashMap<>());
    Resources change = sign > 0 ? pod.requests() : Resources.NONE.minus(pod.requests());
    for (String user : List.of(EVERYONE, pod.ref().namespace(), pod.info().serviceAccount())) {
      Tally tally = users.computeIfAbsent(user, unused -> new Tally());
      tally.usage = tally.usage.plus(change);
      if (Boolean.TRUE.equals(pod.options().evictable())) {
        tally.evictable = tally.evictable.plus(change);
      } else if (Boolean.FALSE.equals(pod.options().evictable())) {
        tally.notEvictable = tally.notEvictable.plus(change);
      }
      tally.pods.merge(pod.workload(), sign, (pods, more) -> pods + more == 0 ? null : pods + more);
      if (tally.pods.isEmpty()) {
        users.remove(user);
      }
    }
    if (users.isEmpty()) {
      byLeaf.remove(pod.account());
    }
  }

  public boolean runs(Account leaf, Workload workload) {
    return tally(leaf, EVERYONE).pods.containsKey(workload);
  }

  /** In the queue and all under it. */
  public int workloadsUnder(Account queue) {
    return byLeaf.keySet().stream()
        .filter(queue::contains)
        .mapToInt(leaf -> workloadsOf(leaf, EVERYONE))
        .sum();
  }

  /** The namespaces, and the service accounts, that have a pod there. */
  public List<String> usersOf(Account leaf) {
    Set<String> users = byLeaf.getOrDefault(leaf, Map.of()).keySet();
    return users.stream().filter(user -> !user.equals(EVERYONE)).toList();
  }

  public int workloadsOf(Account leaf, String user) {
    return tally(leaf, user).pods.size();
  }

  public Resources usageOf(Account leaf, String user) {
    return tally(leaf, user).usage;
  }

  /** What the pods take that are not evictable, by their own word or else by their queue's. */
  public Resources notEvictableIn(Account leaf, boolean byDefault) {
    Tally all = tally(leaf, EVERYONE);
    return byDefault ? all.usage.minus(all.evictable) : all.notEvictable;
  }

  private Tally tally(Account leaf, String user) {
    return byLeaf.getOrDefault(leaf, Map.of()).getOrDefault(user, NOTHING);
  }
}
