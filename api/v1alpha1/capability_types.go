package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Effect is what a call can change.
// +kubebuilder:validation:Enum=Read;Workspace;Write
type Effect string

// The effects.
const (
	// EffectRead changes nothing.
	EffectRead Effect = "Read"
	// EffectWorkspace changes only the task's own files.
	EffectWorkspace Effect = "Workspace"
	// EffectWrite changes something outside the task, and so is sent at most once.
	EffectWrite Effect = "Write"
)

// CapabilitySpec is an action, and the ways in which it can be done.
type CapabilitySpec struct {
	// Description says what the action does.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Description string `json:"description"`

	// WhenToUse says in which situation this action is the right one.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	WhenToUse string `json:"whenToUse,omitempty"`

	// Effect is Read (changes nothing), Workspace (changes only the task's files) or Write.
	Effect Effect `json:"effect"`

	// Timeout is the longest that one call may take. The default is 1m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// Input is the JSON Schema of a call's input. A string with `format: workspace-path` is refused
	// if it leads out of the workspace. A field that `properties` does not list is refused too, unless
	// the schema sets additionalProperties. Without a schema, any input is taken.
	// +kubebuilder:validation:Type=object
	// +optional
	Input *apiextensionsv1.JSON `json:"input,omitempty"`

	// Output is the JSON Schema of a call's value, whichever binding made it.
	// +kubebuilder:validation:Type=object
	// +optional
	Output *apiextensionsv1.JSON `json:"output,omitempty"`

	// Examples are requests that this action answers.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Examples []Example `json:"examples,omitempty"`

	// Bindings are the ways of doing the action, in order of preference.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Bindings []Binding `json:"bindings"`
}

// Example is a request that a Capability answers.
type Example struct {
	// Ask is the request in words.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Ask string `json:"ask,omitempty"`

	// With is the input of the call that answers it.
	// +kubebuilder:validation:Type=object
	// +optional
	With *apiextensionsv1.JSON `json:"with,omitempty"`
}

// Binding is one way of doing a Capability's action. Its strings may hold ${…} expressions, in which
// `input` is the call's input.
// +kubebuilder:validation:ExactlyOneOf=cli;mcp
type Binding struct {
	// Name tells this binding from the Capability's others.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Executor names the Executor that does the work. It must have the binding's mechanism.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Executor string `json:"executor"`

	// CLI runs a command. Its reply is {exitCode, stdout, stderr}.
	// +optional
	CLI *CLIBinding `json:"cli,omitempty"`

	// MCP calls a tool. Its reply is {text, data}.
	// +optional
	MCP *MCPBinding `json:"mcp,omitempty"`

	// Transform is a jq filter that makes the call's value from the reply. The default is .stdout
	// for cli, and for mcp the data if there is any, else the text.
	// +kubebuilder:validation:MaxLength=16384
	// +optional
	Transform string `json:"transform,omitempty"`
}

// Mechanism returns the one mechanism that the binding sets.
func (b *Binding) Mechanism() Mechanism {
	if b.MCP != nil {
		return MechanismMCP
	}
	return MechanismCLI
}

// CLIBinding is a command, run without a shell.
type CLIBinding struct {
	// Command is the program and its arguments. An argument whose value is a list is repeated for each
	// item, and one that holds an absent input is dropped. No value may begin an argument with "-".
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Command []string `json:"command"`

	// Stdin is the command's standard input. A value that is not a string is written as JSON.
	// +optional
	Stdin string `json:"stdin,omitempty"`

	// Env adds environment variables, by name, to those of the Executor.
	// +kubebuilder:validation:MaxProperties=128
	// +optional
	Env map[string]string `json:"env,omitempty"`

	// OKExitCodes are the exit codes that mean success. The default is 0 alone.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:Minimum=0
	// +kubebuilder:validation:items:Maximum=255
	// +optional
	OKExitCodes []int32 `json:"okExitCodes,omitempty"`
}

// MCPBinding is a call to one tool of an MCP server.
type MCPBinding struct {
	// Tool is the tool's name on the server.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Tool string `json:"tool"`

	// Arguments are the tool's arguments. The default is the whole input.
	// +kubebuilder:validation:Type=object
	// +optional
	Arguments *apiextensionsv1.JSON `json:"arguments,omitempty"`
}

// CapabilityStatus says which bindings can be used.
type CapabilityStatus struct {
	Health `json:",inline"`

	// Bindings has an entry for each binding of the spec.
	// +optional
	Bindings []BindingStatus `json:"bindings,omitempty"`
}

// BindingStatus says whether one binding can be used.
type BindingStatus struct {
	// Name is the binding's name.
	Name string `json:"name"`

	// Ready is true if a task could use the binding now.
	Ready bool `json:"ready"`

	// Message says why it is not ready.
	// +optional
	Message string `json:"message,omitempty"`
}

// Capability is an action that a contract can grant, such as repository.diff.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=remit
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Effect",type=string,JSONPath=`.spec.effect`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Capability struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CapabilitySpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status CapabilityStatus `json:"status,omitzero"`
}

// CapabilityList is a list of Capabilities.
// +kubebuilder:object:root=true
type CapabilityList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Capability `json:"items"`
}
