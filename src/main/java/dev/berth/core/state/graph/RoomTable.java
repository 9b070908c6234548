package dev.berth.core.state.graph;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;

/**
 * What some domains have free, as an array for each resource. A search that reads these costs a
 * fraction of one that follows each domain's references. The rows are in name order.
 */
public final class RoomTable {
  private final Domain[] domains;
  private final BitSet stale = new BitSet();
  private String[] resources = {};
  private long[][] columns = {};

  private RoomTable(Collection<? extends Domain> rows) {
    domains = rows.toArray(Domain[]::new);
    Arrays.sort(domains, Comparator.comparing(Domain::name));
  }

  /** One that follows every change of its domains. A domain can be in one such table. */
  static RoomTable following(Collection<? extends Domain> rows) {
    RoomTable table = new RoomTable(rows);
    for (int row = 0; row < table.size(); row++) {
      table.domains[row].table = table;
      table.domains[row].row = row;
    }
    return table;
  }

  /** One that is true until the next change. */
  public static RoomTable of(Collection<? extends Domain> rows) {
    return new RoomTable(rows);
  }

  void changed(int row) {
    stale.set(row);
  }

  public int size() {
    return domains.length;
  }

  public Domain domain(int row) {
    return domains[row];
  }

  /** The row of a domain of a table that follows its changes. */
  public int rowOf(Domain domain) {
    return domain.row;
  }

  /** By row, with 0 for a domain that has no count. It reads the shorter of the two. */
  public int[] byRow(Map<Domain, Integer> counts) {
    int[] byRow = new int[domains.length];
    if (counts.size() < domains.length && equals(domains[0].table)) {
      counts.forEach(
          (domain, count) -> {
            if (equals(domain.table)) {
              byRow[domain.row] = count;
            }
          });
    } else {
      Arrays.setAll(byRow, row -> counts.getOrDefault(domains[row], 0));
    }
    return byRow;
  }

  /** By row. It is not to be changed, nor kept beyond the next change of the cluster. */
  public long[] column(String resource) {
    if (!stale.isEmpty()) {
      catchUp();
    }
    for (int i = 0; i < resources.length; i++) {
      if (resources[i].equals(resource)) {
        return columns[i];
      }
    }
    long[] column = new long[domains.length];
    Arrays.setAll(column, row -> domains[row].free.get(resource));
    resources = Arrays.copyOf(resources, resources.length + 1);
    columns = Arrays.copyOf(columns, resources.length);
    resources[resources.length - 1] = resource;
    columns[resources.length - 1] = column;
    return column;
  }

  private void catchUp() {
    for (int row = stale.nextSetBit(0); row >= 0; row = stale.nextSetBit(row + 1)) {
      for (int i = 0; i < resources.length; i++) {
        columns[i][row] = domains[row].free.get(resources[i]);
      }
    }
    stale.clear();
  }
}
