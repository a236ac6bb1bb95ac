/* One driver's way to a card's controls. One thread at a time uses a panel. Messages name neither
 * the card nor the control. */
#ifndef ADIT_DEVICE_CONTROLS_PANEL_H
#define ADIT_DEVICE_CONTROLS_PANEL_H

#include "device/controls/control.h"
#include "device/device.h"

/* Where a control stands: enough to put it back there. */
typedef struct adit_position {
    double value;
    bool automatic; /* the driver is in charge of it */
} adit_position;

typedef struct adit_control_state {
    adit_position now;
    double least, most;
    double standard; /* the default power limit; 0 if unknown */
    bool measured;   /* `now` is what the card does, since the driver does not tell what is set */
} adit_control_state;

typedef struct adit_panel adit_panel;

/* Each driver's struct starts with this. */
struct adit_panel {
    bool (*read)(adit_panel *panel, adit_control control, adit_control_state *gauge,
                 adit_error *err);
    bool (*write)(adit_panel *panel, adit_control control, adit_position to, adit_error *err);
    void (*close)(adit_panel *panel);
};

/* NULL if that driver has no such card. */
adit_panel *adit_nvml_panel_open(const char *library, adit_pci pci);
adit_panel *adit_amdgpu_panel_open(const char *devices, adit_pci pci);

#endif
