package dev.berth.core.model.workload;

import dev.berth.core.model.keys.RoleMinimums;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** The places in a gang. Each role has its own, and any pod may take one of the rest. */
public final class Seats {
  private final Map<String, Integer> openByRole = new TreeMap<>();
  private long openToAll;
  private int open;

  /** {@code needed} leaves out the pods that have succeeded, and the minimums do not. */
  public Seats(int needed, Map<String, Integer> minimums, Map<String, Integer> succeeded) {
    minimums.forEach(
        (role, least) -> {
          int left = least - succeeded.getOrDefault(role, 0);
          if (left > 0) {
            openByRole.put(role, left);
          }
        });
    open = needed;
    openToAll = needed - RoleMinimums.total(openByRole);
  }

  /** Returns whether there was a place for a pod of that role. */
  public boolean take(String role) {
    boolean hasItsOwn = openByRole.containsKey(role);
    if (open == 0 || (!hasItsOwn && openToAll <= 0)) {
      return false;
    }
    if (hasItsOwn) {
      openByRole.computeIfPresent(role, (unused, left) -> left == 1 ? null : left - 1);
    } else {
      openToAll--;
    }
    open--;
    return true;
  }

  public int open() {
    return open;
  }

  /** Only the roles that lack pods. */
  public Map<String, Integer> openByRole() {
    return Collections.unmodifiableMap(openByRole);
  }
}
