package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Mechanism is a way of doing an action.
type Mechanism string

// The mechanisms.
const (
	MechanismCLI Mechanism = "cli"
	MechanismMCP Mechanism = "mcp"
)

// WorkspaceAccess is what an Executor may do with a task's files.
// +kubebuilder:validation:Enum=None;ReadOnly;ReadWrite
type WorkspaceAccess string

// The levels of access to the workspace.
const (
	WorkspaceNone      WorkspaceAccess = "None"
	WorkspaceReadOnly  WorkspaceAccess = "ReadOnly"
	WorkspaceReadWrite WorkspaceAccess = "ReadWrite"
)

// ExecutorSpec says who does the work, how it is reached, and with which credential.
// +kubebuilder:validation:ExactlyOneOf=cli;mcp
type ExecutorSpec struct {
	// CLI runs commands in a container.
	// +optional
	CLI *CLIExecutor `json:"cli,omitempty"`

	// MCP calls the tools of an MCP server.
	// +optional
	MCP *MCPExecutor `json:"mcp,omitempty"`

	// Workspace is the container's access to the task's files, which are then its working directory.
	// The default is None.
	// +optional
	Workspace WorkspaceAccess `json:"workspace,omitempty"`
}

// CLIExecutor is a container in which bindings run commands.
type CLIExecutor struct {
	// Image holds the programs. It needs no shell, and its entry point is not used.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image"`

	ContainerOptions `json:",inline"`
}

// MCPExecutor is an MCP server that runs as a sidecar and speaks over standard input and output.
type MCPExecutor struct {
	// Image holds the server. Its entry point is not used.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image"`

	// Command starts the server.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Command []string `json:"command"`

	ContainerOptions `json:",inline"`
}

// ContainerOptions are the settings of an Executor's container.
type ContainerOptions struct {
	// Env is added to the environment of each command. It never appears in a pod's spec.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Env []EnvVar `json:"env,omitempty"`

	// Resources replace the defaults one by one: requests of 10m CPU and 32Mi of memory, and
	// limits of 2 CPUs, 1Gi of memory and 4Gi of ephemeral storage.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// ImagePullSecrets name the Secrets with which the image is pulled.
	// +kubebuilder:validation:MaxItems=16
	// +optional
	ImagePullSecrets []Reference `json:"imagePullSecrets,omitempty"`
}

// EnvVar is one environment variable.
// +kubebuilder:validation:AtMostOneOf=value;secretKeyRef
type EnvVar struct {
	// Name is the variable's name.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][-.A-Za-z0-9_]*$`
	Name string `json:"name"`

	// Value is literal text.
	// +optional
	Value string `json:"value,omitempty"`

	// SecretKeyRef takes the value from a Secret. It is masked wherever a tool repeats it.
	// +optional
	SecretKeyRef *SecretKeyRef `json:"secretKeyRef,omitempty"`
}

// Resources are a container's requests and limits, as in a pod.
type Resources struct {
	// Requests maps a resource, such as cpu or memory, to the quantity that is reserved.
	// +optional
	Requests map[string]apiextensionsv1.JSON `json:"requests,omitempty"`

	// Limits maps a resource to the most that may be used.
	// +optional
	Limits map[string]apiextensionsv1.JSON `json:"limits,omitempty"`
}

// Mechanism returns the one mechanism that the spec sets.
func (s *ExecutorSpec) Mechanism() Mechanism {
	if s.MCP != nil {
		return MechanismMCP
	}
	return MechanismCLI
}

// Container returns the image and settings of the Executor's container.
func (s *ExecutorSpec) Container() (image string, options ContainerOptions) {
	if s.MCP != nil {
		return s.MCP.Image, s.MCP.ContainerOptions
	}
	return s.CLI.Image, s.CLI.ContainerOptions
}

// UsesWorkspace reports whether the Executor sees the task's files.
func (s *ExecutorSpec) UsesWorkspace() bool {
	return s.Workspace == WorkspaceReadOnly || s.Workspace == WorkspaceReadWrite
}

// Secrets returns every Secret value that the Executor is given.
func (s *ExecutorSpec) Secrets() []SecretKeyRef {
	var refs []SecretKeyRef
	_, options := s.Container()
	for _, env := range options.Env {
		if env.SecretKeyRef != nil {
			refs = append(refs, *env.SecretKeyRef)
		}
	}
	return refs
}

// ExecutorStatus says whether the Executor can be used.
type ExecutorStatus struct {
	Health `json:",inline"`

	// Mechanism is the one that the spec sets.
	// +optional
	Mechanism Mechanism `json:"mechanism,omitempty"`
}

// Executor is something that does work: a container of programs, or a server.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=remit
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Mechanism",type=string,JSONPath=`.status.mechanism`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Executor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ExecutorSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status ExecutorStatus `json:"status,omitzero"`
}

// ExecutorList is a list of Executors.
// +kubebuilder:object:root=true
type ExecutorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Executor `json:"items"`
}
