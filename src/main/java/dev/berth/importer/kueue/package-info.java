/** Imports Kueue's queues, flavors and topologies. */
@NullMarked
package dev.berth.importer.kueue;

import org.jspecify.annotations.NullMarked;
