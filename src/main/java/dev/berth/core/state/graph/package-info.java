/** Pods, nodes, workloads, units and accounts, linked together, with running sums. */
@NullMarked
package dev.berth.core.state.graph;

import org.jspecify.annotations.NullMarked;
