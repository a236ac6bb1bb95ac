/* What is plugged in, whether or not a driver has taken it up. */
#ifndef ADIT_DEVICE_PCI_BUS_H
#define ADIT_DEVICE_PCI_BUS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether `folder`, which is laid out as sysfs is, lists a graphics card with this vendor id. */
bool adit_pci_has_card(const char *folder, uint32_t maker);

#endif
