/** Keeps resource-hours in Records, one for each hour or day, and reads them back. */
@NullMarked
package dev.berth.kube.usage;

import org.jspecify.annotations.NullMarked;
