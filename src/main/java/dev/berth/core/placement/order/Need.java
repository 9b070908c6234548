package dev.berth.core.placement.order;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.RoomTable;
import java.util.Arrays;

/** A request, set beside the columns of a table, to tell quickly which rows have room for it. */
public final class Need {
  private final String[] resources;
  private final long[] amounts;
  private final long[][] columns;

  public Need(Resources request) {
    resources = request.names().toArray(String[]::new);
    amounts = new long[resources.length];
    Arrays.setAll(amounts, i -> request.get(resources[i]));
    columns = new long[resources.length][];
  }

  /** {@link #fitsIn} is about this table from now on. */
  Need in(RoomTable table) {
    for (int i = 0; i < resources.length; i++) {
      columns[i] = table.column(resources[i]);
    }
    return this;
  }

  boolean fitsIn(int row) {
    // Which resource is short is hard to predict, so this has no branch.
    long shortfall = 0;
    for (int i = 0; i < amounts.length; i++) {
      shortfall |= columns[i][row] - amounts[i];
    }
    return shortfall >= 0;
  }

  public boolean fitsInAny(RoomTable table) {
    in(table);
    for (int row = 0; row < table.size(); row++) {
      if (fitsIn(row)) {
        return true;
      }
    }
    return false;
  }
}
