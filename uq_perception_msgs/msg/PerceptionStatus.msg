# What the perception node runs. It is latched, and sent again each second and on every change.

uint8 LEVEL_OK=0
uint8 LEVEL_WARNING=1
uint8 LEVEL_ERROR=2

bool is_active        # whether it classifies images
uint8 level           # as in diagnostics
string[] problems     # for a person; empty at LEVEL_OK
float32 inference_ms  # of the last frame

string model                 # the bundle that it runs, before any lessons: a shipped name, or a full path
string model_id              # as in its results; empty while it has no model
string[] class_names
string[] uncertified_because # empty where the bound on wrong accepts holds

string lessons           # the folder that it follows; empty for none
string lessons_revision  # of those that `model_id` has; empty while there are none
string lessons_problem   # why they cannot be used, so that nothing is granted; usually empty
bool is_learning

string caution  # these six are the settings in use
string rule
string score
float64 threshold
bool adaptive
float64[] region

string image_topic  # these are empty unless it is active
string depth_topic
string camera_info_topic
string objects_topic
string crop_folder
float64[] table_plane
float64[] lens
