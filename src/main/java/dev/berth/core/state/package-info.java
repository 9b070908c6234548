/** All that the planner knows of the cluster: the graph, and the indexes beside it. */
@NullMarked
package dev.berth.core.state;

import org.jspecify.annotations.NullMarked;
