package dev.berth.core.volumes;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The claims, and for each the pods that are bound or held with it. */
final class Claims {
  private static final Comparator<ClaimInfo> SMALLEST_FIRST =
      Comparator.comparingLong(claim -> requireNonNull(claim.request()).traits().bytes());

  private final Map<ClaimInfo.Id, ClaimInfo> claims = new HashMap<>();
  private final Map<ClaimInfo.Id, Set<Pod>> users = new HashMap<>();

  static ClaimInfo.Id idOf(Pod pod, String name) {
    return new ClaimInfo.Id(pod.ref().namespace(), name);
  }

  static boolean isEphemeral(Pod pod, String name) {
    return pod.constraints().mounts().ephemeral().contains(name);
  }

  @Nullable ClaimInfo get(ClaimInfo.Id id) {
    return claims.get(id);
  }

  /** Null removes it. Returns whether that is a change. */
  boolean set(ClaimInfo.Id id, @Nullable ClaimInfo claim) {
    return !Objects.equals(claim, claim == null ? claims.remove(id) : claims.put(id, claim));
  }

  /** Those of the pod's that exist. */
  List<ClaimInfo> of(Pod pod) {
    List<String> names = pod.constraints().claims();
    List<ClaimInfo> found = new ArrayList<>(names.size());
    for (String name : names) {
      ClaimInfo claim = claims.get(idOf(pod, name));
      if (claim != null) {
        found.add(claim);
      }
    }
    return found;
  }

  /** Those that have a request, in the order in which kube-scheduler finds volumes for them. */
  static List<ClaimInfo> unboundAmong(List<ClaimInfo> some) {
    return some.stream()
        .filter(claim -> claim.request() != null)
        .distinct()
        .sorted(SMALLEST_FIRST)
        .toList();
  }

  Set<Pod> usersOf(ClaimInfo.Id id) {
    return users.getOrDefault(id, Set.of());
  }

  boolean hasUserBesides(Pod pod, ClaimInfo.Id id) {
    Set<Pod> all = usersOf(id);
    return all.size() > (all.contains(pod) ? 1 : 0);
  }

  void count(Pod pod, int sign) {
    for (String name : pod.constraints().claims()) {
      ClaimInfo.Id id = idOf(pod, name);
      Set<Pod> pods = users.computeIfAbsent(id, unused -> new LinkedHashSet<>(2));
      if (sign > 0) {
        pods.add(pod);
      } else {
        pods.remove(pod);
      }
      if (pods.isEmpty()) {
        users.remove(id);
      }
    }
  }
}
