/** Who may borrow the nodes of a partition. */
@NullMarked
package dev.berth.core.partitions;

import org.jspecify.annotations.NullMarked;
