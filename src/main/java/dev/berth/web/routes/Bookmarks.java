package dev.berth.web.routes;

import dev.berth.web.api.ApiError;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Keeps lists that are being paged through. A rank shifts whenever a pod comes or goes, so later
 * pages must be cut from the list that the first was. The least recently read go first.
 */
public final class Bookmarks<T> {
  private static final int MOST_LISTS = 64;
  private static final int MOST_ITEMS = 300_000;

  /** Where in which list a page begins. */
  public record Place<T>(List<T> list, int index) {}

  // Guarded by this.
  private final Map<String, List<T>> lists = new LinkedHashMap<>(16, 0.75f, true);

  @SuppressWarnings("ReferenceEquality") // Callers share a list, and comparing items takes long.
  public synchronized String tokenOf(Place<T> place) {
    String id =
        lists.entrySet().stream()
            .filter(entry -> entry.getValue() == place.list())
            .map(Map.Entry::getKey)
            .findFirst()
            .orElseGet(() -> UUID.randomUUID().toString());
    lists.put(id, place.list());
    Iterator<String> oldestFirst = lists.keySet().iterator();
    while (lists.size() > 1
        && (lists.size() > MOST_LISTS
            || lists.values().stream().mapToInt(List::size).sum() > MOST_ITEMS)) {
      oldestFirst.next();
      oldestFirst.remove();
    }
    return id + "." + place.index();
  }

  public synchronized Place<T> placeOf(String token) {
    if (!token.matches("[-0-9a-f]{36}\\.[0-9]{1,9}")) {
      throw new ApiError(400, "continue must be the value that the page before gave");
    }
    int dot = token.indexOf('.');
    List<T> list = lists.get(token.substring(0, dot));
    if (list == null) {
      throw new ApiError(410, "That list is no longer kept. Ask again without continue");
    }
    return new Place<>(list, Integer.parseInt(token.substring(dot + 1)));
  }
}
