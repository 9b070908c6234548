/** Imports Volcano's queues. */
@NullMarked
package dev.berth.importer.volcano;

import org.jspecify.annotations.NullMarked;
